"""What makes a result show as tables and plots in a notebook."""


class Shown:
    """`api/notebook.py` says how each kind looks. It is imported only when a notebook asks."""

    def _repr_html_(self) -> str:
        from weka_bridge.api.notebook import as_html

        return as_html(self)
