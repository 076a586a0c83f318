import threading

from lassolab.desktop.participant.latest_job import LatestJob
from tests.window.driver import wait_until


def test_only_the_newest_of_the_waiting_jobs_runs_and_a_cancelled_one_is_not_reported(app):
    jobs, results, may_end = LatestJob(app), [], threading.Event()
    jobs.finished.connect(results.append)
    jobs.submit(lambda: "cancelled")
    jobs.cancel()
    jobs.submit(lambda: may_end.wait(60) and "running")
    jobs.submit(lambda: "replaced")
    jobs.submit(lambda: "newest")
    may_end.set()
    wait_until(lambda: "newest" in results)
    assert results == ["running", "newest"]
