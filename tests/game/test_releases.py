"""What each release stored opens whole. The files that it wrote are never changed."""

import json

import pytest
from helpers import DATA

from pigcore import PigGame, Record, Rules, error_from_dict, event_from_dict
from pigcore.languages import describe


def stored_by(release):
    return json.loads((DATA / "releases" / f"{release}.json").read_bytes())


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_a_record_opens_whole_and_goes_on_with_the_same_dice(release):
    for stored in stored_by(release)["games"]:
        record = Record.from_json(stored["record"])
        assert Record.from_json(record.to_json()) == record
        game = PigGame.resume(record, seed=1)
        assert [str(event) for event in game.history] == stored["history"]
        assert list(game.state.scores) == stored["scores"]
        assert game.revision == stored["revision"]
        assert game.metadata == stored["metadata"]
        next_throw = None if game.is_over else list(game.roll()[0].throw.faces)
        assert next_throw == stored["next throw"]


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_rules_states_and_events_come_back_from_their_json(release):
    for stored in stored_by(release)["games"]:
        game = PigGame.resume(Record.from_json(stored["record"]))
        rules = Rules.from_dict(stored["rules"])
        events = [event_from_dict(event, rules) for event in stored["events"]]
        assert (rules, tuple(events)) == (game.rules, game.history[-3:])


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_an_error_comes_back_from_its_json_and_can_be_told(release):
    for stored in stored_by(release)["errors"]:
        error = error_from_dict(stored)
        assert error.to_dict() == stored
        assert describe(error, "pl") != describe(error, "en")
