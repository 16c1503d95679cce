"""A game's events as lines of text."""

from collections.abc import Sequence

from pigcore import Event, FinalRoundStarted, GameEnded, State, TurnEnded, TurnStarted, Undone


def scoreboard(names: Sequence[str], state: State) -> str:
    entries = (
        f"{name} {score}{' (resigned)' if seat in state.resigned else ''}"
        for seat, (name, score) in enumerate(zip(names, state.scores, strict=True))
    )
    return f"Scores: {', '.join(entries)}"


def tell(names: Sequence[str], event: Event) -> None:
    state = event.state
    if isinstance(event, (TurnStarted, FinalRoundStarted, GameEnded)):
        print()
    if isinstance(event, TurnStarted) and state.is_final_round and state.needed:
        print(f"{event} Beating {max(state.opponent_scores)} takes {state.needed}.")
    else:
        print(event)
    if isinstance(event, (TurnEnded, Undone)):
        print(scoreboard(names, state))
