from support.fixtures import agent, any_shop, brisk, holder, shop

__all__ = ["agent", "any_shop", "brisk", "holder", "shop"]
