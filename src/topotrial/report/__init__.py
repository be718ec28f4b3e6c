"""From a study's folder of tables to its PDF: statistics, tables, figures and the Typst template."""
