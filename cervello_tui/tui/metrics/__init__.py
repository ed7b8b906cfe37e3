"""The Metrics tab. Each pane is a function from a `View` to lines; `tab.py` holds the keys and the loading."""
