"""The play layer: names, players, events and records on top of the rules."""

# A game:     game, log, events, event_drafts, event_data, listeners, limits, seats
# Players:    protocols, bot, policies, streams, adapting
# Records:    record, record_format, moves, files, text
# Sentences:  sentences, language, english
# Users' code, from their files:  loading, origins, user_files, failures
