"""The one registry of learners, treatments and clusterers, and the notation that names them."""
