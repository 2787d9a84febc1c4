"""Our executor, with rclpy's own nodes, over DDS."""

import threading
import time

import pytest

from support.publishers import PATIENCE

rclpy = pytest.importorskip("rclpy")


@pytest.fixture
def node():
    context = rclpy.Context()
    context.init(args=[], initialize_logging=False)
    node = rclpy.create_node("spun", namespace="executor_test", context=context)
    yield node
    node.destroy_node()
    context.shutdown()


@pytest.fixture
def executor(node):
    from industrynav_ros.ros.messaging.executor import Executor

    executor = Executor(node)
    yield executor
    executor.shutdown()


def spin_until(executor, holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        executor.spin_once(0.05)


def test_a_service_that_awaits_and_its_client_go_on_beside_a_topic_that_never_rests(node, executor):
    from rclpy.task import Future
    from std_msgs.msg import Bool
    from std_srvs.srv import Trigger

    asked, answers = [], []

    async def serve(_request, response):
        asked.append(Future(executor=executor))
        response.message = await asked[0]
        return response

    publisher = node.create_publisher(Bool, "echo", 1)
    node.create_subscription(Bool, "echo", publisher.publish, 1)
    node.create_timer(0.05, lambda: publisher.publish(Bool()))
    node.create_service(Trigger, "ask", serve, callback_group=rclpy.callback_groups.ReentrantCallbackGroup())
    client = node.create_client(Trigger, "ask")
    assert client.wait_for_service(PATIENCE)
    client.call_async(Trigger.Request()).add_done_callback(lambda done: answers.append(done.result().message))
    spin_until(executor, lambda: asked)
    for _ in range(50):
        executor.spin_once(0)
    asked[0].set_result("late")
    spin_until(executor, lambda: answers)
    assert answers == ["late"]


def test_a_callback_may_replace_subscriptions_that_are_ready_by_one_of_another_type(node, executor):
    from std_msgs.msg import Bool, String

    heard = []

    def replace(flag):
        heard.append(flag.data)
        for subscription in both:
            node.destroy_subscription(subscription)
        node.destroy_publisher(flags)
        node.create_subscription(String, "changing", lambda text: heard.append(text.data), 1)
        texts = node.create_publisher(String, "changing", 1)
        node.create_timer(0.01, lambda: texts.publish(String(data="text")))

    both = [node.create_subscription(Bool, "changing", replace, 1) for _ in range(2)]
    flags = node.create_publisher(Bool, "changing", 1)
    spin_until(executor, lambda: flags.get_subscription_count() == 2)
    flags.publish(Bool(data=True))
    spin_until(executor, lambda: len(heard) == 2)
    assert heard == [True, "text"]


def test_a_timer_that_another_thread_makes_ends_a_long_wait(node, executor):
    has_run = threading.Event()

    def spin():
        while not has_run.is_set():
            executor.spin_once(2 * PATIENCE)

    (spinner := threading.Thread(target=spin, daemon=True)).start()
    time.sleep(0.05)
    node.create_timer(0.01, has_run.set)
    assert has_run.wait(PATIENCE)
    spinner.join()


def test_a_mismatch_of_qos_is_reported(node, executor):
    from rclpy.qos import qos_profile_sensor_data
    from std_msgs.msg import Bool

    from industrynav_ros.ros.messaging.node_io import SubscriptionEventCallbacks

    events = []
    callbacks = SubscriptionEventCallbacks(incompatible_qos=events.append)
    node.create_subscription(Bool, "reliable", print, 1, event_callbacks=callbacks)
    node.create_publisher(Bool, "reliable", qos_profile_sensor_data)
    spin_until(executor, lambda: events)
    assert events[0].total_count == 1


def test_an_error_in_a_task_reaches_the_caller(executor):
    executor.create_task(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        spin_until(executor, lambda: False)
