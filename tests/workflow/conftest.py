from support.fixtures import agent, any_shop, shop

__all__ = ["agent", "any_shop", "shop"]
