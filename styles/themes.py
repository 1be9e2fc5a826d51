"""The two themes. Text that widgets draw by line takes its colours from these too."""

from textual.theme import Theme

DARK = Theme(
    name="dark",
    dark=True,
    background="#14171e",
    surface="#1c212b",
    panel="#262d3b",
    foreground="#d3d9e5",
    primary="#7db0f5",
    secondary="#b49cf0",
    accent="#7db0f5",
    success="#8ccf8f",
    warning="#eabf6b",
    error="#f2838b",
    variables={"quiet": "#8a94a8", "rule": "#394256", "chosen": "#28354d"},
)
LIGHT = Theme(
    name="light",
    dark=False,
    background="#fafaf7",
    surface="#f0f0ec",
    panel="#e2e4e8",
    foreground="#23272f",
    primary="#1d5fbf",
    secondary="#7244c4",
    accent="#1d5fbf",
    success="#1d7436",
    warning="#935b00",
    error="#be2532",
    variables={"quiet": "#626b7a", "rule": "#bcc2cc", "chosen": "#dbe7fa"},
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}
