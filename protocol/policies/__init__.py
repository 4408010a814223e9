"""Strategies that decide for each input whether the phone or the server answers."""
