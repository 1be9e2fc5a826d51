"""Draws frames of the board as SVG: one as a picture, or several as a recording that plays by itself."""

from html import escape

from rich.cells import cell_len

WIDTH, HEIGHT, MARGIN = 9, 17, 10  # Of a cell, and around the screen.
FONT = "font:15px 'DejaVu Sans Mono',Menlo,Consolas,monospace;white-space:pre"


def _row(segments, background):
    """Return one row of Rich segments. Each text is stretched to its cells, so that any font keeps the frames whole."""
    boxes, texts, x = [], [], 0
    for text, style, _ in segments:
        colour, behind = (each.get_truecolor().hex if each else background for each in (style.color, style.bgcolor))
        if behind != background:
            boxes.append(f'<path d="M{x} 0h{cell_len(text) * WIDTH}v{HEIGHT}H{x}z" fill="{behind}"/>')
        if words := text.strip(" "):
            start, length = x + (len(text) - len(text.lstrip(" "))) * WIDTH, cell_len(words) * WIDTH
            bold = ' class="b"' if style.bold else ""
            texts.append(f'<text x="{start}" y="13" textLength="{length}" fill="{colour}"{bold}>{escape(words)}</text>')
        x += cell_len(text) * WIDTH
    return "".join([*boxes, *texts])


def svg(frames, background):
    """`frames` holds the rows of each frame and its seconds. A row that several frames share is stored once."""
    known, groups, rules, at = {}, [], [], 0
    total = sum(seconds for _, seconds in frames)
    for number, (rows, seconds) in enumerate(frames):
        ids = [known.setdefault(_row(row, background), len(known)) for row in rows]
        uses = "".join(f'<use href="#r{id}" y="{y * HEIGHT}"/>' for y, id in enumerate(ids))
        # Where nothing is animated, the first frame shows.
        groups.append(f'<g id="f{number}" opacity="{int(number == 0)}">{uses}</g>')
        if frames[1:]:
            start, end = (f"{100 * moment / total:.2f}%" for moment in (at, at + seconds))
            steps = f"0%{{opacity:0}}{start}{{opacity:1}}{end},100%{{opacity:0}}"
            rules.append(f"@keyframes k{number}{{{steps}}}#f{number}{{animation:k{number} {total}s step-end infinite}}")
        at += seconds
    rows = frames[0][0]
    width, height = sum(cell_len(each.text) for each in rows[0]) * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" viewBox="0 0 {width} {height}">',
        f"<style>text{{{FONT}}}.b{{font-weight:bold}}{''.join(rules)}</style>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{background}"/><defs>',
        *(f'<g id="r{id}">{row}</g>' for row, id in known.items()),
        f'</defs><g transform="translate({MARGIN} {MARGIN})">',
        *groups,
        "</g></svg>\n",
    ]
    return "\n".join(parts)
