"""What a column's name hints. A hint lowers the evidence needed, and never stands in for it."""

import re

_BEINGS = (
    "patient|pat|pt|subject|subj|participant|person|individual|indiv|respondent|speaker|writer|user"
    "|customer|cust|client|student|pupil|employee|member|child|donor|animal|mouse|rat|household"
)
_RECORDS = "record|rec|row|case|sample|serial|study|obs|account|order|ticket|item|entry|s|sl"
_NUMBER = "id|no|nr|nbr|num|number|code|key|name|identifier"
_SUBJECT = re.compile(rf"({_BEINGS}) ?({_NUMBER})?|.* ({_BEINGS}) ?({_NUMBER})|mrn|u?subjid|pid")
_IDENTIFIER = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier)|id .*|(.* )?({_RECORDS}) ?({_NUMBER})"
    rf"|{_NUMBER}|index|idx|row|rownames|record|case|serial|obs|unnamed"
)
_AMOUNT = re.compile(r"\b(price|cost|amount|value|income|salary|sales|revenue|total|score|rank)")
_BIRTH = re.compile(r"birth|\b(born|dob)\b")


def suggests_birth(name: str) -> bool:
    return bool(_BIRTH.search(_words(name)))


def suggests_amount(name: str) -> bool:
    return bool(_AMOUNT.search(_words(name)))


def suggests_subject(name: str) -> bool:
    return bool(_SUBJECT.fullmatch(_words(name)))


def suggests_identifier(name: str) -> bool:
    return suggests_subject(name) or bool(_IDENTIFIER.fullmatch(_words(name)))


def _words(name: str) -> str:
    """ "PatientID" and "patient_id" both give "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[-100:])
    return " ".join(re.findall(r"[^\W\d_]+", spaced)).lower()
