from policies.databases import no_prod_db

from hookfw import deny
from hookfw.testing import make_context


def test_the_agent_is_told_what_to_do_instead():
    params = {"hosts": ["*.live"], "instead": "Use `make db`."}
    verdict = no_prod_db(make_context(bash="psql host=Orders.live", params=params))
    assert verdict == deny("orders.live is production. Use `make db`.")
