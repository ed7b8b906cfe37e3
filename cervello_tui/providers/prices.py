"""List prices, from the table that ships in genai-prices."""

#: Dollars a token, in and out, at which a model of unknown price counts toward the cap. Few list prices are higher.
_ASSUMED = (15e-6, 75e-6)


def list_price(
    model: str, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0
) -> float | None:
    """`input_tokens` includes the cached ones. None where the table lacks the model."""
    import genai_prices

    try:
        usage = genai_prices.Usage(
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_write,
        )
        return float(genai_prices.calc_price(usage, model).total_price)
    except (LookupError, ValueError):
        return None


def toward_cap(dollars: float | None, input_tokens: int, output_tokens: int) -> float:
    return input_tokens * _ASSUMED[0] + output_tokens * _ASSUMED[1] if dollars is None else dollars
