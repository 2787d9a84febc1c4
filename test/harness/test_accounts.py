from industrynav_ros.harness.costs import Account, Budget, Ledger
from industrynav_ros.models.backend import Reservation, ServedBy
from industrynav_ros.navigation.settings import Agent

AGENT = Agent(model="m", input_price=0, output_price=1000)


def dollar():
    return Reservation(0, 1000)


def test_on_openrouter_the_first_request_goes_alone_to_choose_the_provider(tmp_path):
    account, ledger = Account(AGENT, Budget(None), ServedBy()), Ledger(tmp_path / "charges.jsonl")
    assert [account.admit(dollar(), None, ledger) for _ in range(2)] == [ServedBy(), None]
    account.claim(ServedBy("m", "Alpha"))
    assert [account.admit(dollar(), None, ledger) for _ in range(2)] == [ServedBy("m", "Alpha")] * 2


def test_the_request_of_a_dead_worker_is_spent_and_keeps_nobody_waiting(tmp_path):
    budget, ledger, lost = Budget(1.5), Ledger(tmp_path / "charges.jsonl"), dollar()
    account = Account(AGENT, budget, ServedBy("m", "Alpha"))
    account.admit(lost, "dead", ledger)
    account.admit(alive := dollar(), "alive", ledger)
    account.abandon("dead")
    assert (budget.spent, list(budget.held)) == (1, [alive.id])
    account.settle(lost, 0.25, is_used=False)
    assert (budget.spent, ledger.spent(AGENT, [])) == (0.25, 0.25 + 1)
