import threading


def test_a_slow_decision_says_that_it_is_being_saved(user, scenes):
    user.drop(scenes)
    done, activity = threading.Event(), user.window.status.activity
    user.session.decisions.record("Slow", lambda _: done.wait(60) and None)
    assert activity.text() == ""
    user.wait(lambda: activity.text() == "Saving…")
    done.set()
    user.settle()
    assert activity.text() == ""
