import pytest

from lassolab.study.participation import steps
from lassolab.study.participation.admission import Admission, Enrolled
from lassolab.study.participation.refusal import Refusal
from lassolab.study.protocol import Protocol
from lassolab.study.protocol_tables import Question

AGE = {"name": "age", "text": "How old?", "min": 3, "max": 120, "bands": [7, 18]}
PROTOCOL = Protocol(
    consent="May we?", questions=[AGE], groups={"adults": {}, "children": {"assent": "Will you?"}}
)


def test_a_child_is_asked_everything_in_turn():
    admission = Admission(PROTOCOL)
    assert admission.step == steps.AskCode()
    admission = admission.with_code(" 007 ")
    assert admission.step == steps.AskGroup(("adults", "children"))
    admission = admission.with_group("children")
    assert admission.step == steps.Agree("consent", "May we?")
    admission = admission.agree("consent").agree("consent")
    assert admission.step == steps.Agree("assent", "Will you?")
    admission = admission.agree("assent")
    assert admission.step == steps.Questions(PROTOCOL.questions)
    enrolment = admission.answer({"age": "٦"}).step.enrolment
    assert (enrolment.code, enrolment.group, enrolment.answers) == ("007", "children", {"age": "6"})


@pytest.mark.parametrize(
    "skip",
    [
        lambda child: child.agree("assent"),
        lambda child: child.answer({"age": "6"}),
        lambda child: child.with_group(""),
        lambda child: child.with_group("kids"),
        lambda child: child.with_code("a\nb"),
        lambda child: child.decline().agree("consent"),
        lambda child: child.agree("consent").agree("assent").answer({"age": "2"}),
        lambda child: child.agree("consent").agree("assent").answer({"age": "6", "name": "Al"}),
    ],
)
def test_no_step_can_be_skipped(skip):
    with pytest.raises(Refusal):
        skip(Admission(PROTOCOL, "A", "children"))


def test_consent_given_as_an_adult_is_not_a_childs():
    adult = Admission(PROTOCOL, "A", "adults").agree("consent").answer({"age": "30"})
    assert isinstance(adult.step, Enrolled)
    assert adult.with_group("children").step == steps.Agree("consent", "May we?")


def test_only_someone_online_is_sent_back_on_declining():
    online = {"decline_code": "NO", "decline_url": "https://example.org/back?id={id}"}
    protocol = Protocol(consent="May we?", online=online)
    assert Admission(protocol, "A").decline().step == steps.Declined()
    stranger = Admission(protocol, "A", platform_id="a&b=/c", online=True)
    assert stranger.decline().step == steps.Declined(
        "NO", "https://example.org/back?id=a%26b%3D%2Fc"
    )


@pytest.mark.parametrize(
    ("screen", "online", "fits"),
    [
        ((1024, 768, 700), True, True),
        ((768, 1024, 700), True, True),
        ((1024, 768, 699), True, False),
        ((1000, 768, 700), True, False),
        ((1000, 768, 700), False, True),
        ((1000, 768, 699), False, False),
    ],
)
def test_a_screen_must_hold_the_largest_plot_before_consent_is_asked(screen, online, fits):
    size = {"vary": "between", "levels": {"small": {}, "large": {"plot_size": 700}}}
    protocol = Protocol(consent="?", factors={"size": size}, online={"least_screen": [1024, 768]})
    admission = Admission(protocol, "A", online=online).with_screen(*screen)
    assert admission.step.name == ("agree" if fits else "too_small")
    assert admission.with_screen(2000, 2000, 900).step.name == "agree"


@pytest.mark.parametrize(
    ("typed", "stored", "band"),
    [
        ("3", "3", "under 7"),
        ("6,5", "6.5", "under 7"),
        ("07.0", "7", "7 to under 18"),
        ("18", "18", "18 or more"),
        ("120", "120", "18 or more"),
        *((wrong, None, None) for wrong in ("", "2.9", "121", "nan", "1e1", "1_0", "4,000", "six")),
    ],
)
def test_a_number_is_kept_in_its_range_and_published_in_its_band(typed, stored, band):
    age = Question(**AGE)
    assert (age.check(typed), age.public_answer(typed)) == (stored, band)


def test_free_text_and_numbers_without_bands_are_never_public():
    assert Question(name="n", text="?").public_answer("Elm Street") is None
    assert Question(name="n", text="?", min=0, max=9).public_answer("4") is None
