import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from problems import blobs, noise, run_script

from hingewood import SVC


def bits(X, y, **params):
    model = SVC(**params).fit(X, y)
    return model.dual_coef_.tobytes() + model.decision_function(X).tobytes()


@pytest.mark.parametrize("classes", [2, 5])
def test_the_thread_count_changes_no_bit(classes):
    X, y = blobs(rows=6000, columns=10, classes=classes)
    assert len({bits(X, y, n_jobs=n_jobs) for n_jobs in [1, 2, None, -2, 64]}) == 1


@pytest.mark.parametrize("default", ["1", "2"])
def test_threadpoolctl_limits_the_threads(default, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", default)
    # Workers last as long as the thread that started them, so every call is made from one.
    script = """
        import os, threadpoolctl, hingewood
        from concurrent.futures import ThreadPoolExecutor
        X, y = blobs(rows=3000)
        model = SVC(n_jobs=1).fit(X, y)
        def new_threads(n_jobs):
            before = set(os.listdir("/proc/self/task"))
            model.set_params(n_jobs=n_jobs).predict(X)
            return set(os.listdir("/proc/self/task")) - before
        with ThreadPoolExecutor(1) as caller:
            with threadpoolctl.threadpool_limits(1):
                assert [pool["num_threads"] for pool in threadpoolctl.threadpool_info()
                        if pool["user_api"] == "hingewood"] == [1]
                assert not any(caller.map(new_threads, [None, -1, 2]))
            if len(os.sched_getaffinity(0)) > 1:
                assert caller.submit(new_threads, 2).result()
    """
    run_script(script)


def test_python_threads_get_identical_bits():
    X, y = blobs(rows=2000, classes=3)
    model = SVC().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: bits(X, y), range(8))) == {bits(X, y)}
        shared = set(pool.map(lambda _: model.decision_function(X).tobytes(), range(8)))
    assert shared == {model.decision_function(X).tobytes()}


@pytest.mark.parametrize("step", ["fit", "predict"])
def test_python_runs_during_a_library_call(step):
    X, y = noise(4000, 20)
    model = SVC(n_jobs=1).fit(X, y)
    arguments = (X, y) if step == "fit" else (X.repeat(10, axis=0),)
    worker = threading.Thread(target=getattr(model, step), args=arguments)
    seen = set()
    interval = sys.getswitchinterval()
    # With no forced switches, this thread sees the worker only where it gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while worker.is_alive():
            if frame := sys._current_frames().get(worker.ident):
                seen.add(frame.f_code.co_name)
            worker.join(0.0002)
    finally:
        sys.setswitchinterval(interval)
    assert {"fit": "_fit", "predict": "_apply"}[step] in seen


@pytest.mark.parametrize(
    "call",
    [
        "model.set_params(C=1000).fit(*noise(200_000, 50))",
        "model.predict(np.broadcast_to(X[0], (50_000_000, 50)))",
    ],
    ids=["fit", "predict"],
)
def test_ctrl_c_stops_a_long_call_and_keeps_the_model(call):
    stopped, kept = run_script(f"""
        import os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X, y = noise(3000, 50)
        model = SVC(n_jobs=2).fit(X, y)
        before = model.predict(X)
        def press():
            global pressed
            pressed = time.process_time()
            os.kill(os.getpid(), signal.SIGINT)
        threading.Timer(1, press).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(time.process_time() - pressed)
        print((model.predict(X) == before).all())
    """)
    # Half a second on two threads, in processor time, which a busy machine does not stretch.
    assert float(stopped) < 2 * 0.5
    assert kept == "True"


def test_a_forked_child_can_fit():
    statuses = run_script("""
        import os, signal
        X, y = blobs(rows=3000, classes=3)
        for _ in range(8):
            expected = SVC(n_jobs=2).fit(X, y).decision_function(X)
            if (child := os.fork()) == 0:
                signal.alarm(30)
                os._exit(int((SVC(n_jobs=2).fit(X, y).decision_function(X) != expected).any()))
            print(os.waitpid(child, 0)[1])
    """)
    assert statuses == ["0"] * 8


def test_python_exits_cleanly_while_a_daemon_thread_predicts():
    assert run_script("""
        import threading, time
        X, y = blobs(rows=500)
        model = SVC().fit(X, y)
        def work():
            while True:
                model.predict(X)
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """) == ["done"]
