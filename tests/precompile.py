"""Import once what the tests start again and again, so that its bytecode is there. They write none themselves."""

from importlib import import_module

MODULES = """
anthropic.resources.messages distributed.cli.dask_scheduler distributed.cli.dask_worker filelock genai_prices.data
hypothesis.strategies jsonschema libcst.codemod openai.resources.chat pathspec platformdirs playwright.sync_api
pre_commit.main pytest rich.markdown rich.prompt rich.syntax runner.cli.application runner.reports.page
runner.review.session tree_sitter_javascript tree_sitter_python tree_sitter_typescript typer.rich_utils typeshed_client
virtualenv xdist.plugin yaml
"""

if __name__ == "__main__":
    for name in MODULES.split():
        import_module(name)
