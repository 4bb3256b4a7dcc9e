"""What tokens cost, from the list that ships with `genai-prices`. No network call is made."""

from collections.abc import Callable
from functools import partial

from runner.model.endpoint import Endpoint
from runner.model.wire import Usage

Price = Callable[[Usage], float]


def find_price(endpoint: Endpoint) -> Price | None:
    # An unknown host may be a proxy for a paid model, so the name alone is tried next.
    for url in (endpoint.public_url, None):
        price = partial(_usd, endpoint.model, url)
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
