"""Qt's test events have no width, so palms that a screen can measure are tested here."""

from lassolab.annotator.contacts import Contact, Contacts
from lassolab.core.limits import MAX_STROKE_VERTICES


def slide(contacts, key, distance, size=10, device="touch"):
    contacts.press(key, Contact(device, 0, 0, 0), size=10)
    contacts.move(key, distance / 2, 0, 0.1, size)
    contacts.move(key, distance, 0, 0.2, size)


def test_a_wide_contact_never_draws():
    contacts = Contacts()
    contacts.press("wide", Contact("touch", 0, 0, 0), size=150)
    contacts.move("wide", 300, 0, 0.1, size=20)
    slide(contacts, "spreading", 300, size=150)
    assert contacts.leader is None
    assert [contacts.release("wide"), contacts.release("spreading")] == [None, None]


def test_a_finger_that_flattens_late_keeps_its_stroke():
    contacts = Contacts()
    slide(contacts, "finger", 200)
    contacts.move("finger", 250, 0, 0.3, size=150)
    assert contacts.release("finger").times == [0, 0.1, 0.2, 0.3]


def test_a_pen_displaces_a_hand_and_is_not_displaced():
    contacts = Contacts()
    slide(contacts, "hand", 200)
    slide(contacts, "pen", 20, device="pen")
    slide(contacts, "finger", 400)
    assert [contacts.release("hand"), contacts.release("finger")] == [None, None]
    assert contacts.release("pen").device == "pen"


def test_an_endless_stroke_stays_within_what_a_study_stores():
    contact = Contact("mouse", 0, 0, 0)
    for step in range(MAX_STROKE_VERTICES + 5):
        contact.extend(step + 1, 0, step)
    assert len(contact.pixels) == len(contact.times) == MAX_STROKE_VERTICES
