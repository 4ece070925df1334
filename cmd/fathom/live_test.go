package main

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/bench/live/workload"
)

// startFakeProvider implements "provider [FAULT N]", which serves every paid provider's API on loopback
// and injects FAULT from request N on. It writes the request count to $WORK/requests.
func startFakeProvider(ts *testscript.TestScript, _ bool, args []string) {
	faults := map[string]scripted.Fault{
		"401": scripted.Unauthorized, "long-429": scripted.LongRateLimit, "cut": scripted.CutStream,
		"no-usage": scripted.NoUsage, "skip": scripted.SkipCalls,
	}
	fault, firstFaultyRequest := scripted.None, 0
	if len(args) == 2 {
		var err error
		firstFaultyRequest, err = strconv.Atoi(args[1])
		ts.Check(err)
		fault = faults[args[0]]
	}
	var mu sync.Mutex
	countFile, requestCount := ts.Getenv("WORK")+"/requests", 0
	ts.Check(os.WriteFile(countFile, []byte("0\n"), 0o600))
	config := scripted.Config{Fault: func(n int) scripted.Fault {
		mu.Lock()
		defer mu.Unlock()
		requestCount++
		_ = os.WriteFile(countFile, []byte(strconv.Itoa(requestCount)+"\n"), 0o600) // the script reads it
		if n < firstFaultyRequest {
			return scripted.None
		}
		return fault
	}}
	for _, w := range workload.All() {
		config.Scripts = append(config.Scripts, live.BuildScript(w))
	}
	server, err := scripted.Start(config)
	ts.Check(err)
	ts.Defer(server.Close)
	for _, endpoint := range server.Endpoints() {
		endpoint.Key = "sk-secret-0123456789"
		for _, variable := range endpoint.Env() {
			name, value, _ := strings.Cut(variable, "=")
			ts.Setenv(name, value)
		}
	}
}
