// Shows any two pictures of a set side by side. Without it, a picture's link opens the file.
const viewer = document.getElementById("viewer");

function show(figure, link) {
  const image = figure.querySelector("img");
  image.src = link.href;
  image.alt = link.dataset.name;
  figure.querySelector("figcaption").textContent = link.dataset.caption;
}

function openViewer(clicked) {
  const all = document.querySelectorAll(`a[data-set="${clicked.dataset.set}"]`);
  const inSets = [...all].filter((link) => link.closest(".set, .obvious"));
  const links = [...new Map([...inSets, ...all].map((link) => [link.dataset.name, link])).values()];
  const chosen = links.findIndex((link) => link.dataset.name === clicked.dataset.name);
  const best = links.findIndex((link) => link.closest(".best"));
  const places = [0, chosen || (best > 0 ? best : links.length - 1)];
  viewer.querySelectorAll("figure").forEach((figure, side) => {
    const select = figure.querySelector("select");
    select.replaceChildren(...links.map((link) => new Option(link.dataset.name)));
    select.selectedIndex = places[side];
    select.onchange = () => show(figure, links[select.selectedIndex]);
    select.onchange();
  });
  document.getElementById("viewer-set").textContent = clicked.dataset.setName;
  viewer.showModal();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-set]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    openViewer(link);
  } else if (event.target === viewer) {
    viewer.close();
  }
  const target = event.target.closest('a[href^="#answers-"]');
  if (target) document.querySelector(target.hash).open = true;
});
