"""A table as booktabs LaTeX and as a spreadsheet."""

import unicodedata
from typing import Any

import pandas as pd

from topotrial.report.document import ABSENT, Cell, Column, Table
from topotrial.report.wording import sentences

_GREEK = {
    letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATH = {"↑": r"\uparrow", "↓": r"\downarrow", "±": r"\pm", "×": r"\times", "−": "-", "†": r"\dagger"}
_MATH |= {"₀": "_0", "₁": "_1", "₂": "_2", "Δ": r"\Delta", "≤": r"\leq", "≥": r"\geq", "→": r"\to"}
_MATH |= {"≈": r"\approx", "∞": r"\infty", "′": "'", "<": "<", ">": ">", "|": "|"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "_%#$&{}"}
    # After a row's \\ a bare [ or * would be read as its argument.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"\u00a0": "~", "\n": " ", "\r": " "}
    | {character: f"${command}$" for character, command in _MATH.items()}
    | _GREEK
)
_ROWS_ON_A_PAGE = 45
_LONGEST_NAME = 30


def escape(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(escape("5% of a_b, α ↑"))
    5\% of a\_b, $\alpha$ $\uparrow$
    """
    return text.translate(_ESCAPES)


def latex(table: Table) -> str:
    """A float to ``\\input``, or a longtable if it cannot fit on one page."""
    prose = sum(column.kind == "prose" for column in table.columns)
    layout = "".join(_column_type(table, index, prose) for index in range(len(table.columns)))
    caption = f"\\caption{{{escape(sentences(table.title, table.caption, table.caveats))}}}"
    caption += f"\\label{{tab:{table.name}}}"
    head, body = ["\\toprule", *_head(table), "\\midrule"], [*_body(table), "\\bottomrule"]
    if len(table.rows) > (_ROWS_ON_A_PAGE // 3 if prose else _ROWS_ON_A_PAGE):
        start = ["% Needs booktabs and longtable.", "{\\scriptsize\\setlength{\\tabcolsep}{3pt}"]
        start += [f"\\begin{{longtable}}{{{layout}}}", f"{caption}\\\\"]
        return "\n".join([*start, *head, "\\endfirsthead", *head, "\\endhead", *body, "\\end{longtable}}\n"])
    tabular = [f"\\begin{{tabular}}{{{layout}}}", *head, *body, "\\end{tabular}%"]
    fitted = ["\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%", *tabular, "}"]
    start = ["% Needs booktabs and graphicx.", "\\begin{table*}", "\\centering\\small", caption]
    return "\n".join([*start, *fitted, "\\end{table*}\n"])


def _column_type(table: Table, index: int, prose: int) -> str:
    kind = table.columns[index].kind
    if kind == "prose":
        return f"p{{{0.62 / prose:.2f}\\linewidth}}"
    if kind == "name" and any(len(row.cells[index].text) > _LONGEST_NAME for row in table.rows):
        return "p{0.22\\linewidth}"
    return "l" if kind == "name" else "r"


def _head(table: Table) -> list[str]:
    titles = _line([escape(column.title) for column in table.columns])
    if not (groups := table.column_groups()):
        return [titles]
    rules, first = "", 1
    for title, span in groups:
        rules += f"\\cmidrule(lr){{{first}-{first + span - 1}}}" * bool(title)
        first += span
    return [
        _line([f"\\multicolumn{{{span}}}{{c}}{{{escape(title)}}}" for title, span in groups]),
        rules,
        titles,
    ]


def _body(table: Table) -> list[str]:
    lines, section = [], ""
    for row in table.rows:
        if row.section != section:
            section = row.section
            title = f"\\multicolumn{{{len(table.columns)}}}{{l}}{{\\emph{{{escape(section)}}}}}"
            lines += ["\\addlinespace", _line([title])]
        lines.append(_line([_cell(cell) for cell in row.cells]))
    return lines


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + " \\\\"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    text = {"best": f"\\textbf{{{text}}}", "second": f"\\underline{{{text}}}"}.get(cell.mark, text)
    spread = f"{{\\scriptsize\\,$\\pm$\\,{escape(cell.spread)}}}" if cell.spread else ""
    return text + spread + (f"\\textsuperscript{{{escape(cell.flag)}}}" if cell.flag else "")


def spreadsheet(table: Table) -> pd.DataFrame:
    """The table with its numbers unscaled and to six digits; deviations and flags get their own columns."""
    columns: list[tuple[str, list[Any]]] = []
    if any(row.section for row in table.rows):
        columns.append(("Section", [row.section for row in table.rows]))
    for index, column in enumerate(table.columns):
        columns += _spread_out(column, [row.cells[index] for row in table.rows])
    if table.caveats:
        columns.append(("Note", [table.caveats] * len(table.rows)))
    frame = pd.DataFrame({index: pd.Series(cells, dtype=object) for index, (_, cells) in enumerate(columns)})
    return frame.set_axis([title for title, _ in columns], axis="columns")


def _spread_out(column: Column, cells: list[Cell]) -> list[tuple[str, list[Any]]]:
    title = ": ".join(filter(None, (column.group, column.title))).replace("\u00a0", " ")
    found = [(title, [_entry(cell.value, cell.text) for cell in cells])]
    if any(cell.sd is not None for cell in cells):
        found.append((f"{title} sd", [_entry(cell.sd) for cell in cells]))
    if any(cell.flag for cell in cells):
        found.append((f"{title} note", ["runs are missing" * bool(cell.flag) for cell in cells]))
    return found


def _entry(number: float | None, text: str = "") -> float | str:
    if number is not None:
        return float(f"{number:.6g}")
    return "" if text == ABSENT else text
