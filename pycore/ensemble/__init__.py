"""Blend and MixtureEnsemble, their members and their pooling. They come from no paper."""
