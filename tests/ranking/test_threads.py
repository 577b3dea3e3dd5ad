from threadpoolctl import ThreadpoolController

from index.threads import single_threaded


def test_the_limit_lasts_until_the_last_overlapping_round_ends():
    pools = ThreadpoolController().select(threading_layer="pthreads")

    def threads():
        return [pool["num_threads"] for pool in pools.info()]

    with pools.limit(limits=2):
        first, second = single_threaded(), single_threaded()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads() or not threads()  # a BLAS loaded after the first round is left alone
        second.__exit__(None, None, None)
        assert 1 not in threads()
