"""The daemon behind `twistd gameserver`: the core, its store and its listeners, as a service."""
