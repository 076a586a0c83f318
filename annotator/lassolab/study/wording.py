"""Every word that a participant can see. A protocol's ``[wording]`` table replaces any of them."""

# A replacement may use the {placeholders} that its default has, and no others.
WORDING = {
    "next": "Continue",
    "agree": "I agree",
    "decline": "I do not agree",
    "finish": "Finish",
    "undo": "Undo",
    "redo": "Redo",
    "clear": "Start over",
    "progress": "{number} of {total}",
    "practice": "Practice",
    "confidence": "How sure are you of your groups?",
    "break": "Time for a short break.",
    "thanks": "That was the last one. Thank you!",
}
