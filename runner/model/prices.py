"""What tokens cost, from the list that ships with `genai-prices`. No network call is made."""

import re
from collections.abc import Callable
from functools import partial

from runner.model.endpoint import Endpoint
from runner.model.wire import Usage

Price = Callable[[Usage], float]

# Nobody can run these at home, so a local server that offers one is a proxy, and somebody pays.
_HOSTED_ONLY = re.compile(r"(^|/)(gpt-(?!oss)|chatgpt|o\d|claude|gemini|grok)", re.IGNORECASE)


def find_price(endpoint: Endpoint) -> Price | None:
    model = endpoint.model
    if endpoint.is_local and not _HOSTED_ONLY.search(model):
        return None
    # An unknown host may be a gateway, which may put the maker first: `openai/gpt-5`.
    for name, url in ((model, endpoint.public_url), (model, None), (model.rpartition("/")[2], None)):
        price = partial(_usd, name, url)
        try:
            if price(Usage(1000, 1000)) > 0:
                return price
        except LookupError:
            continue
    return None


def _usd(model: str, url: str | None, usage: Usage) -> float:
    import genai_prices

    tokens = genai_prices.Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
    return float(genai_prices.calc_price(tokens, model, provider_api_url=url).total_price)
