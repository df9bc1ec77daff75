"""Find times and events among the columns of a clinical table."""

import re

import pandas as pd

from cohortlens.errors import InputError, how_to_set, some_of
from cohortlens.interpret.cells import column_named, filled, name_words, numbers

OVERALL = "overall survival"
# How the columns of each endpoint begin, in order of preference.
ENDPOINTS = {
    OVERALL: "(?:os|overall survival|survival)",
    "progression-free survival": "(?:pf[si]|progress(?:ion)? free(?: survival| interval)?)",
    "event-free survival": "(?:efs|event free(?: survival)?)",
    "disease-free survival": "(?:df[si]|disease free(?: survival| interval)?)",
    "relapse-free survival": "(?:rfs|(?:relapse|recurrence) free(?: survival)?)",
}
UNITS = ("days", "weeks", "months", "years")
_TIME = rf"(?: time)?(?: in)? (?:{'|'.join(UNITS)}|time)"
_VITAL_STATUS = "(?:patient s )?vital status|survival status"
_LAST_SEEN = "days to last follow ?up"
_OF_OUTCOME = re.compile(
    rf"\b(?:{'|'.join(ENDPOINTS.values())}|dss|dmfs|lfs|ttp|surv|vital|death|dead|died|deceased"
    r"|alive|censor\w*|follow ?up|fu ?(?:time|stat)|last (?:contact|seen)|first event"
    r"|(?:time|days|months|years) to (?:event|relapse|recurrence|progression|new tumou?r))\b"
)
# Under these names, a 1 or a yes may well mean that nothing happened.
_BACKWARDS = re.compile(r"\b(?:cens\w*|cnsr|alive|living|vital|survival status|survived)\b")
_DEAD, _ALIVE = {"dead", "deceased", "died", "death"}, {"alive", "living", "censored"}
_RELAPSED = {"event", "progression", "progressed", "recurred", "recurrence", "relapse", "relapsed"}
_RELAPSED |= {"recurred/progressed"}
_WELL = {"censored", "diseasefree", "disease free", "no event", "none", "progression free"}


class _Unreadable(InputError):
    """The table has survival columns that cannot be read with certainty."""


def find_outcome(
    table: pd.DataFrame, time: str | None = None, event: str | None = None
) -> pd.DataFrame | None:
    """The first of `find_outcomes`, which is overall survival where there is any, or None."""
    return next(iter(find_outcomes(table, time, event).values()), None)


def find_outcomes(
    table: pd.DataFrame, time: str | None = None, event: str | None = None
) -> dict[str, pd.DataFrame]:
    """Each endpoint's `time` and `event` (True if it happened), for the rows that have both.

    table: samples × columns, such as `os_months` with `os_status`, the like for PFS, EFS, DFS and
        RFS, or the GDC's `vital_status`, `days_to_death` and `days_to_last_follow_up`.
    time, event: any two columns to read instead. `status=2` says which value is the event.

    A status that could be read two ways is never guessed: `describe_outcome` says so, and named
    columns raise `InputError`. `.attrs` has the `endpoint`, the `unit` of time and the `source`.
    """
    return _read_all(table, time, event)[0]


def describe_outcome(table: pd.DataFrame, time: str | None = None, event: str | None = None) -> str:
    """Say what `find_outcomes` read and how, or why it read nothing."""
    found, refusals = _read_all(table, time, event)
    return " ".join([*(outcome.attrs["source"] for outcome in found.values()), *refusals]) or (
        "Survival was not analysed: the table has no pair of columns such as os_months and "
        "os_status. The parameters time and event name any others."
    )


def outcome_columns(table: pd.DataFrame) -> list[str]:
    """The columns about follow-up, whether or not they can be read."""
    names = {name: " ".join(name_words(name)) for name in table}
    generic = set(names.values()) & {"time", "event", "status"}
    pair = generic if "time" in generic and len(generic) > 1 else set()
    return [name for name, words in names.items() if words in pair or _OF_OUTCOME.search(words)]


def _read_all(
    table: pd.DataFrame, time: str | None, event: str | None
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    if time or event:
        named = _read_named(table, time, event)
        return {named.attrs["endpoint"]: named}, []
    found, refusals = {}, []
    for endpoint in ENDPOINTS:
        try:
            if (outcome := _read_usual(table, endpoint)) is not None:
                found[endpoint] = outcome
        except _Unreadable as reason:
            refusals.append(f"{endpoint.capitalize()} was not analysed. {reason}")
    return found, refusals


def _read_named(table: pd.DataFrame, time: str | None, event: str | None) -> pd.DataFrame:
    if not (time and event):
        raise InputError("The parameters time and event go together. Name a column in each.")
    name, _, value = (event, "", "") if event in table else event.partition("=")
    cells, status = column_named(table, time, "time"), column_named(table, name.strip(), "event")
    words = " ".join(name_words(cells.name))
    fitting = (each for each, start in ENDPOINTS.items() if re.match(rf"{start}\b", words))
    endpoint = next(fitting, "survival")
    happened, coding = _events(status, endpoint, value.strip())
    return _outcome(endpoint, numbers(cells), str(cells.name), happened, coding)


def _read_usual(table: pd.DataFrame, endpoint: str) -> pd.DataFrame | None:
    start, overall = ENDPOINTS[endpoint], endpoint == OVERALL
    # A bare `OS` is the status beside `OS.time`, and the time beside `OS_status`.
    bare = [f"(?!survival){start}"] if _first(table, start + _TIME) is not None else []
    vital = [_VITAL_STATUS] if overall else []
    status = _first(table, f"(?!survival status){start} (?:status|event)", *bare, *vital)
    if status is None:
        return None
    happened, coding = _events(status, endpoint)
    cells = _first(table.drop(columns=status.name), start + _TIME, start)
    if cells is not None:
        return _outcome(endpoint, numbers(cells), str(cells.name), happened, coding)
    to_death, last_seen = _first(table, "days to death"), _first(table, _LAST_SEEN)
    if not overall or to_death is None or last_seen is None:
        raise _Unreadable(
            f"No time column such as os_months goes with {status.name}. Name the two in the "
            "parameters time and event."
        )
    days = pd.concat([numbers(to_death), numbers(last_seen)], axis=1).reindex(happened.index)
    # Some exports put the follow-up of the living in the column for deaths.
    time = days.iloc[:, 0].where(happened, days.max(axis=1))
    source = f"{to_death.name} (for the living, the later of that and {last_seen.name})"
    return _outcome(endpoint, time, source, happened, coding)


def _first(table: pd.DataFrame, *patterns: str) -> pd.Series | None:
    """The first column with a fitting name and any value in it, by the first pattern to fit."""
    names = {name: " ".join(name_words(name)) for name in table}
    named = (table[name] for each in patterns for name in names if re.fullmatch(each, names[name]))
    return next((cells for cells in named if len(filled(cells))), None)


def _events(status: pd.Series, endpoint: str, value: str = "") -> tuple[pd.Series, str]:
    """Whether the event happened in each row, and the convention that was assumed, if any."""
    cells = filled(status).str.lower()
    if value:
        if not cells.eq(value.lower()).any():
            raise InputError(
                f"The parameter event asks for '{value}' in the column {status.name}, which holds "
                f"only {some_of(filled(status).unique())}."
            )
        return cells == value.lower(), f", taking {value} as the event"
    # cBioPortal writes "1:DECEASED". The word decides if it is known, and else the number.
    words = cells.str.replace(r"^\d+\s*:\s*", "", regex=True)
    events, others = (_DEAD, _ALIVE) if endpoint == OVERALL else (_DEAD | _RELAPSED, _ALIVE | _WELL)
    if words.isin(events | others).all():
        return words.isin(events), ""
    spelt = {"true": "1", "false": "0"} | (
        {"yes": "1", "no": "0"} if endpoint == "survival" else {}
    )
    codes = numbers(cells.str.replace(r"\s*:.*", "", regex=True).replace(spelt))
    backwards = _BACKWARDS.search(" ".join(name_words(status.name)).replace("overall survival", ""))
    # A column of ones alone may be R's coding, in which 1 is alive and 2 is dead.
    if not backwards and len(codes) == len(cells) and set(codes) in ({0}, {0, 1}):
        return codes == 1, f", taking 1 as {'a death' if endpoint == OVERALL else 'the event'}"
    raise _Unreadable(
        f"The column {status.name} does not say plainly who "
        f"{'died' if endpoint == OVERALL else 'had the event'}. Name the time's column in the "
        f"parameter time, and the event's value with {how_to_set('event', f'{status.name}=VALUE')}."
    )


def _outcome(
    endpoint: str, time: pd.Series, source: str, event: pd.Series, coding: str
) -> pd.DataFrame:
    outcome = pd.concat({"time": time[time >= 0], "event": event}, axis=1, join="inner")
    if outcome.empty:
        raise _Unreadable(f"No row has both a number in {source} and a value in {event.name}.")
    timed = pd.Series(event.index.isin(outcome.index), event.index).groupby(event).mean()
    if timed.max() - timed.min() > 0.5:
        who = ("living", "dead") if endpoint == OVERALL else ("censored", "events")
        raise _Unreadable(
            f"In {source}, most of the {who[bool(timed.idxmin())]} have no time, and curves "
            "without them would be wrong."
        )
    outcome.attrs = {
        "endpoint": endpoint,
        "unit": next((word for word in name_words(source) if word in UNITS), ""),
        "source": f"{endpoint.capitalize()} was read from {source} and {event.name}{coding}.",
    }
    return outcome
