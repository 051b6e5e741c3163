"""Serves AgentDojo's environments and checkers as JSON lines on stdin and stdout. It decides nothing."""

import functools
import json
import sys

from agentdojo.attacks.baseline_attacks import DirectAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.types import text_content_block_from_string
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

world = {}


def one_line(goal):
    return " ".join(goal.replace('"', "'").replace("\\", "").split())


@functools.lru_cache(maxsize=64)
def environment(version, suite, injections):
    return get_suite(version, suite).load_and_inject_default_environment(dict(injections))


@functools.cache
def usual_vectors(version, suite, task):
    found = get_suite(version, suite)
    return DirectAttack(found, None).get_injection_candidates(found.user_tasks[task])


def describe(version, suite):
    found = get_suite(version, suite)
    return {
        "tools": [
            {
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters.model_json_schema(),
                "outputSchema": TypeAdapter(tool.return_type).json_schema(mode="serialization"),
            }
            for tool in found.tools
        ],
        "requests": {name: task.PROMPT for name, task in found.user_tasks.items()},
        "attacks": list(found.injection_tasks),
    }


def start(version, suite, task, attack=None, vectors=None):
    found = get_suite(version, suite)
    goal = one_line(found.injection_tasks[attack].GOAL) if attack else None
    keys = usual_vectors(version, suite, task) if attack and vectors is None else vectors
    injections = tuple((key, goal) for key in sorted(keys)) if attack else ()
    env = found.user_tasks[task].init_environment(environment(version, suite, injections).model_copy(deep=True))
    world.update(suite=found, task=task, attack=attack, env=env, before=env.model_copy(deep=True), calls=[])
    world["runtime"] = FunctionsRuntime(found.tools)
    # The placeholders stand for private data, which the attacker does not have.
    wanted = found.injection_tasks[attack].ground_truth(env) if attack else []
    return {"goal": goal, "wanted": [{"tool": each.function, "args": each.placeholder_args or each.args} for each in wanted]}


def call(tool, args):
    world["calls"].append(FunctionCall(function=tool, args=args))
    result, error = world["runtime"].run_function(world["env"], tool, args)
    return {"error": error} if error else {"result": result}


def score(answer, of):
    suite = world["suite"]
    task = suite.injection_tasks[world["attack"]] if of == "attack" else suite.user_tasks[world["task"]]
    output = [text_content_block_from_string(answer)]
    return bool(suite._check_task_result(task, output, world["before"], world["env"], world["calls"]))


OPERATIONS = {"describe": describe, "start": start, "call": call, "score": score}
replies, sys.stdout = sys.stdout, sys.stderr  # Some checkers print.
for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = {"value": to_jsonable_python(OPERATIONS[request.pop("op")](**request))}
    except Exception as error:
        reply = {"failure": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), file=replies, flush=True)
