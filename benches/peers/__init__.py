"""Sets clspectra beside its peers: the code behind scripts/compare."""
