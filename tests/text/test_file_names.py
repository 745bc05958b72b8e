import pytest

from memory_harness.text import file_names


def names(path, text):
    return set(file_names.names_of(path, file_names.comparable(text, "/home/me/shop")))


@pytest.mark.parametrize(
    "text",
    [
        "src/cart.py",
        "Keep `src/cart.py` pure",
        "Look in src/cart.py.",
        "src/cart.py's totals",
        "(src/cart.py:42)",
        "src/cart.py::total",
        "[the cart](src/cart.py#L3)",
        "**src/cart.py**",
        "./src/cart.py",
        "Read @src/cart.py first",
        "/home/me/shop/src/cart.py",
        "src\\cart.py",
        "修改src/cart.py之前",
        "Not lib/src/cart.py but src/cart.py",
    ],
)
def test_a_path_is_found_however_it_is_set_in_a_sentence(text):
    assert names("src/cart.py", text) == {"src/cart.py"}


@pytest.mark.parametrize(
    "text",
    [
        "test_cart.py",
        "test\\_cart.py",
        "old-cart.py",
        "minicart.py",
        "écart.py",
        "shop.cart.py",
        "cart.pyi",
        "cart.py.bak",
        "cart.py/inside",
        "lib/cart.py",
        "lib/src/cart.py",
        "lib\\cart.py",
        "../src/cart.py",
        "me@src/cart.py",
        "./cart.py",
        "/srv/src/cart.py",
        "https://example.org/src/cart.py",
        "Cart.py",
        "the cart",
    ],
)
def test_a_longer_name_or_another_folders_file_is_not_it(text):
    assert names("src/cart.py", text) == set()


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("src/shop/cart.py", "shop/cart.py, or cart.py", {"shop/cart.py", "cart.py"}),
        ("app/[id]/page.tsx", "See app/[id]/page.tsx", {"app/[id]/page.tsx"}),
        ("app/page.tsx", "See app/[id]/page.tsx", set()),
        ("page.svelte", "See +page.svelte", set()),
        (
            "docs/user guide.md",
            "In docs/user guide.md",
            {
                "docs/user guide.md",
            },
        ),
        ("购物车.py", "见 购物车.py", {"购物车.py"}),
        ("购物车.py", "见 旧购物车.py", set()),
        (".env", "Never print .env", {".env"}),
        (".env", "Use process.env or .env.local", set()),
        ("Makefile", "The Makefile needs tabs", {"Makefile"}),
        ("deploy", "We deploy on Fridays", set()),
        ("deploy", "Run `deploy` twice", {"deploy"}),
        ("deploy", "Run ./deploy twice", {"deploy"}),
        ("bin/deploy", "Run `deploy`, to deploy", set()),
        ("bin/deploy", "Run bin/deploy", {"bin/deploy"}),
    ],
)
def test_short_and_unusual_names(path, text, found):
    assert names(path, text) == found
