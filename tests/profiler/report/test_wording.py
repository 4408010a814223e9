"""What each kind of answer says. The answers are built by hand, so nothing is simulated."""

from dataclasses import replace

import pytest
from rich.console import Console

import profiler
from profiler.report import numbers
from profiler.report.contents import document_of
from profiler.report.document import Level
from profiler.report.markdown import write_summary
from profiler.report.page import write_report
from profiler.report.run import Run
from profiler.report.terminal import show
from profiler.results.answer import Answer, Candidate, Users
from profiler.results.document import Results

RISK = {
    "what": "the round-trip time on lte",
    "users_lost": 0.35,
    "measure": "measure it and set link.rtt",
    "constant": "link.rtt",
    "setting": "link.rtt=21ms",
    "timing": None,
}
USERS = Users(0.95, 1000, None, segments=[], rule=None, nearest_miss=None)
PHONE = Candidate(
    strategy="device",
    figures={"latency": 0.04, "latency_p95": 0.04, "energy": 0.03},
    latency_s={},
    users_passing=1.0,
    passes=True,
    private=True,
    chance=1.0,
    draws=128,
    servers=0,
    cost_per_month=0.0,
)
RACE = replace(
    PHONE,
    strategy="race",
    figures={"latency": 0.02, "latency_p95": 0.03, "energy": 0.09, "sent": 100},
    private=False,
    users_passing=0.97,
    chance=0.72,
    phones_per_server=78,
    servers=14,
    cost_per_month=4088.0,
    ranges={"servers": [11, 20], "cost_per_month": [3000, 6000]},
)
SLOW = replace(PHONE, passes=False, users_passing=0.7, chance=0.0)


def run_of(*candidates, mode="simulated", **fields):
    lead = candidates[0]
    answer = Answer(
        case={},
        dataset="net",
        candidates=list(candidates),
        limits={"latency_p95": 0.1},
        confidence=0.5,
        prefer="cost",
        choice=lead if lead.passes else None,
        lead=lead,
        picks={},
        private=None,
        chance=lead.chance,
        draws=128,
        risks=[],
        users=USERS,
    )
    results = Results(mode, profiler.load_scenario("").to_dict())
    results._answers = [replace(answer, **fields)]
    return Run(results, "trial")


def said(run):
    advice = document_of(run, Level.BRIEF).advice
    return " ".join([advice.headline, *advice.paragraphs])


def test_a_decision_opens_with_its_chance_and_what_to_measure():
    assert said(run_of(RACE, SLOW, risks=[RISK])).startswith(
        "Ship race: run it on both sides, and take the first answer. "
        "The chance that it serves 95% of your users is 72%, so this is too close to call. "
        "The round-trip time on lte matters most; measure it and set link.rtt. "
        "It meets the budget for 97% of users. "
        "It needs 14 servers (11 to 20) at the peak, with up to 78 phones on each, "
        "for 4,088 USD a month (3,000 to 6,000)."
    )


@pytest.mark.parametrize(
    ("share", "draws", "text"),
    [
        (1, 128, "over 99%"),
        (0.999, 1024, "over 99%"),
        (0, 128, "under 1%"),
        (1, 32, "over 95%"),
        (0, 16, "under 10%"),
        (1, 8, "over 75%"),
        (1, 1, "over 50%"),
        (0.723, 128, "72%"),
    ],
)
def test_a_chance_is_never_certain(share, draws, text):
    assert numbers.chance(share, draws) == text


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"chance": 1.0}, "is over 99%. "),
        ({"chance": 0.9}, "is 90%, so this answer may not hold. "),
        ({"chance": 0.96, "undecided": ["latency_p95"]}, "is 96%, but this answer may not hold. "),
    ],
)
def test_advice_that_is_not_sure_says_so(fields, ending):
    assert ending in said(run_of(replace(PHONE, **fields)))


@pytest.mark.parametrize(
    ("mode", "draws", "reason"),
    [
        ("simulated", 0, "This run is too large to get a chance"),
        ("measured", 0, "The times were measured"),
        ("simulated", None, "This run was stored without a chance"),
    ],
)
def test_an_answer_with_no_chance_says_why_first(mode, draws, reason):
    run = run_of(replace(PHONE, chance=None), mode=mode, draws=draws)
    assert document_of(run, Level.BRIEF).advice.reasons[0].startswith(reason)


@pytest.mark.parametrize(
    ("prefer", "first", "second", "sentence"),
    [
        ("cost", PHONE, RACE, "race also passes, but device is the cheapest. race is 2x faster."),
        ("energy", PHONE, RACE, "but device uses the least energy."),
        ("latency", RACE, PHONE, "but race is the fastest. device is surer, with a chance of"),
        ("latency", RACE, PHONE, "device uses 3x less energy."),
        ("cost", PHONE, replace(RACE, cost_per_month=None), "device needs the fewest servers."),
    ],
)
def test_the_choice_says_why_it_goes_first(prefer, first, second, sentence):
    assert sentence in said(run_of(first, second, prefer=prefer))


def test_a_rival_that_may_be_the_better_is_named():
    rival = {"strategy": "race", "case": {}, "metric": "energy", "chance": 0.3, "what": "the tail"}
    text = said(run_of(PHONE, RACE, prefer="energy", rival=rival))
    assert "the chance that race really uses less energy is 30%, and the tail matters most." in text


def test_with_no_choice_the_widest_leads_and_the_nearest_miss_follows():
    miss = {"strategy": "race", "case": {"server": "h100"}, "require": {"latency_p95": 0.11201}}
    run = run_of(SLOW, users=replace(USERS, nearest_miss=miss))
    assert said(run).startswith(
        "No single strategy meets the budget for 95% of your users. "
        "device serves the most users: 70%. "
        "The nearest miss is race on h100, which would pass with p95 latency at most 113 ms."
    )


def test_a_lead_that_lacks_only_confidence_is_told_so():
    text = said(run_of(replace(RACE, passes=False, chance=0.4)))
    assert "race meets the limits at the nominal constants, but its chance is under the 50%" in text
    assert "is 40%, so this is too close to call" in text


def test_a_lead_that_costs_too_much_is_told_so():
    run = run_of(replace(RACE, passes=False, chance=0.0), users=replace(USERS, most_cost=1000.0))
    assert "race serves 97% of users, but costs more than 1,000 USD a month." in said(run)


@pytest.mark.parametrize(
    ("private", "ending"),
    [
        (SLOW, " The best private strategy is device, which serves 70% of users, and misses"),
        (replace(PHONE, strategy="masked"), " The best private strategy is masked (not in your"),
        (
            replace(PHONE, passes=False, chance=0.49),
            " The best private strategy is device, which serves 100% of users, and meets the "
            "limits at the nominal constants, but its chance is under the 50% that a pass needs.",
        ),
        (None, ""),
    ],
)
def test_advice_that_shows_the_input_has_the_private_one_beside_it(private, ending):
    text = said(run_of(RACE, SLOW, private=private))
    assert f"race shows the input to the server.{ending}" in text


def test_a_load_of_less_than_a_phone_is_not_rounded_to_none(tmp_path):
    run = run_of(replace(RACE, servers=1), users=replace(USERS, active_phones=0.2))
    assert "which is a nearly empty server." in write_report([run], tmp_path).read_text()


def test_a_choice_by_cost_with_no_bill_is_not_said_to_use_the_least_energy():
    hungry = replace(PHONE, figures=PHONE.figures | {"energy": 0.5})
    text = said(run_of(hungry, replace(RACE, servers=None, cost_per_month=None)))
    assert "race also passes, but device needs no server." in text


def test_a_case_is_named_in_plain_words():
    case = {"server": "h100", "model.precision": "int8", "model.file": "/home/me/net.onnx"}
    text = said(run_of(replace(RACE, case=case), replace(RACE, case={"server": "api"})))
    assert text.startswith("Ship race (server h100, precision int8, file net.onnx): ")
    assert "race on api also passes" in text


def test_each_renderer_shows_a_warning_with_the_advice(tmp_path):
    run = run_of(RACE, SLOW, risks=[RISK])
    run.results.note("Mind the gap.", "warning")
    run.results.note("By the way.")
    console = Console(width=80, record=True)
    show(console, document_of(run, Level.BRIEF))
    write_summary(tmp_path / "summary.md", document_of(run, Level.SUMMARY))
    page = write_report([run], tmp_path).read_text()
    first_screen = page[: page.index("<details")]
    for text in (console.export_text(), (tmp_path / "summary.md").read_text(), first_screen):
        assert "Mind the gap." in text
        assert "By the way." not in text
    assert "By the way." in page
    assert "link.rtt" in page and "link.rtt" not in first_screen
    assert "at the planned load, of 71 phones to a server." in page
    assert "The budget: p95 latency at most 100 ms, for 95% of users." in first_screen


def test_a_service_with_no_price_does_not_tie_with_the_phone():
    hungry = replace(PHONE, figures=PHONE.figures | {"energy": 0.5})
    hosted = replace(RACE, strategy="server", servers=0, cost_per_month=None)
    assert "also pass, but device needs no server." in said(run_of(hungry, RACE, hosted))


@pytest.mark.parametrize(("phones", "is_said"), [(None, True), (1000, False)])
def test_a_server_that_was_chosen_without_its_cost_says_so(phones, is_said):
    run = run_of(RACE, PHONE, prefer="energy", users=replace(USERS, active_phones=phones))
    assert ("What servers cost was not weighed" in said(run)) is is_said


def test_a_decision_names_the_limit_that_fails_the_most_users():
    def failing(share, metric):
        names = {"device": "pixel8", "link": "lte"}
        return names | {"share": share, "problems": [], "unmet": {metric: 1.0}}

    misses = [failing(0.1, "energy"), failing(0.2, "latency_p95"), failing(0.05, "energy")]
    console = Console(width=200, record=True)
    show(console, document_of(run_of(RACE, replace(SLOW, failing=misses)), Level.BRIEF))
    assert "fails p95 +1" in console.export_text()
