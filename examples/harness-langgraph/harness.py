"""Runs a fathom workload on LangGraph: python harness.py WORKLOAD.json

It uses OpenAI's chat completions API, so it works with the scripted provider,
OpenAI and compatible servers.
"""

import json
import math
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition

Json = dict[str, Any]


class State(MessagesState):
    first_call_ns: int
    wait_ns: int  # time spent waiting for the model and for each turn's slowest tool
    turn_count: int


def build_tool(name: str, spec: Json) -> StructuredTool:
    response = json.dumps(spec["fixedResponse"], separators=(",", ":"), ensure_ascii=False)

    def simulate_tool(**_: Any) -> str:
        if spec["simulatedLatencyMs"]:
            time.sleep(spec["simulatedLatencyMs"] / 1000)
        return response

    return StructuredTool(name=name, description=spec["description"], args_schema=spec["parameters"], func=simulate_tool)


def build_graph(workload: Json) -> CompiledStateGraph:
    specs = workload["agent"].get("tools", {})
    tools = [build_tool(name, spec) for name, spec in specs.items()]
    temperature, seed = os.getenv("BENCH_TEMPERATURE"), os.getenv("BENCH_SEED")
    model: Any = ChatOpenAI(
        model=workload["model"],
        base_url=os.environ["OPENAI_BASE_URL"],
        temperature=float(temperature) if temperature else None,
        seed=int(seed) if seed else None,
        reasoning_effort=os.getenv("BENCH_REASONING_EFFORT") or None,
        streaming=os.getenv("BENCH_STREAM") == "1",
        stream_usage=True,
        use_responses_api=False,
        max_retries=0,
    )
    if tools:
        model = model.bind_tools(tools)
    if schema := workload.get("outputSchema"):
        model = model.bind(extra_body={"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}})

    def call_model(state: State) -> Json:
        request_start_ns = time.time_ns()
        reply = model.invoke(state["messages"])
        tool_ms = max((specs.get(call["name"], {}).get("simulatedLatencyMs", 0) for call in reply.tool_calls), default=0)
        return {
            "messages": [reply],
            "first_call_ns": state["first_call_ns"] or request_start_ns,
            "wait_ns": state["wait_ns"] + time.time_ns() - request_start_ns + int(tool_ms * 1e6),
            "turn_count": state["turn_count"] + 1,
        }

    graph = StateGraph(State)
    graph.add_node("model", call_model)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile()


def summarize_durations(microseconds: list[int]) -> dict[str, int]:
    sorted_us = sorted(microseconds)
    return {
        "min_us": sorted_us[0],
        "max_us": sorted_us[-1],
        "mean_us": round(statistics.mean(sorted_us)),
        "median_us": round(statistics.median(sorted_us)),
        "p95_us": sorted_us[math.ceil(0.95 * len(sorted_us)) - 1],
        "p99_us": sorted_us[math.ceil(0.99 * len(sorted_us)) - 1],
        "count": len(sorted_us),
    }


def main() -> None:
    with open(sys.argv[-1], encoding="utf-8") as file:
        workload = json.load(file)
    graph, agent = build_graph(workload), workload["agent"]

    def run_workload(_: int) -> tuple[int, int]:
        """Returns the first request's Unix time in ns, and the overhead per turn in microseconds."""
        start_ns = time.time_ns()
        messages = [SystemMessage(agent["instructions"]), HumanMessage(agent["userMessage"])]
        final_state = graph.invoke(
            {"messages": messages, "first_call_ns": 0, "wait_ns": 0, "turn_count": 0},
            {"recursion_limit": 4 * workload["expectedTurns"] + 4},
        )
        return final_state["first_call_ns"], max(0, time.time_ns() - start_ns - final_state["wait_ns"]) // final_state["turn_count"] // 1000

    with ThreadPoolExecutor(int(os.getenv("BENCH_CONCURRENCY", "1"))) as pool:
        runs = list(pool.map(run_workload, range(int(os.getenv("BENCH_RUNS", "1")))))

    # The protocol requires these fields, but fathom reports the measurements of its proxy.
    first_call_ns = min(call_ns for call_ns, _ in runs)
    print(json.dumps({
        "framework": "langgraph",
        "cold_start_us": max(0, first_call_ns - int(os.environ["BENCH_START_EPOCH_NS"])) // 1000,
        "first_llm_call_epoch_ns": first_call_ns,
        "loop_overhead": summarize_durations([overhead for _, overhead in runs]),
    }))


if __name__ == "__main__":
    main()
