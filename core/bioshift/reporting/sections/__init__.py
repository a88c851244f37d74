"""One file for each part of a page or report: its sentences, tables and figures."""
