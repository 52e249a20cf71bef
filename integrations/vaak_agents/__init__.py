"""Plugins for a Vaak server: `vaak_agents.livekit` and `vaak_agents.pipecat`."""
