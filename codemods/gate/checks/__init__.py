"""The gate's checks. Each takes a `Change` and gives its reasons; `judging.CHECKS` lists them."""
