package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/bench/live/workload"
	"github.com/org/fathom-bench/internal/process"
)

// A launch holds the observations of one agent process.
type launch struct {
	started   time.Time
	exchanges []meter.Exchange
	// memory is the peak RSS in bytes, or 0 if the operating system does not report it.
	memory   int64
	reported ebp.Result
	output   string
	// err is the failure of the process, if any.
	err error
}

// runLaunch runs one process for spec. Each launch has its own meter, so that a late request
// cannot be attributed to the next launch.
func (s *Suite) runLaunch(ctx context.Context, spec caseSpec) (l launch, err error) {
	file, err := s.writeWorkload(process.Getenv(spec.InheritedEnv, "TMPDIR"))
	if err != nil {
		return l, err
	}
	defer os.Remove(file)
	upstreams, stop, err := s.startUpstreams()
	if err != nil {
		return l, err
	}
	defer stop()
	var memory memoryMonitor
	config := meter.Config{Upstreams: upstreams, Ledger: s.runner.ledger}
	if spec.concurrency == 0 {
		config.OnRequest = memory.sampleMemory
	}
	if s.runner.config.Paid() {
		config.Model = s.workload.Model
	}
	m, err := meter.Start(config)
	if err != nil {
		return l, err
	}
	defer m.Close()
	h, keys := spec.Harness, s.runner.listAPIKeys()
	h.Env = removeAPIKeys(h.Env, keys)
	inherited := removeAPIKeys(spec.InheritedEnv, keys)
	overrides := slices.Concat(m.Env(), s.buildProtocolVariables(spec), buildNoProxyVariables(slices.Concat(inherited, h.Env)))

	memory.Lock() // block sampleMemory until memory.group is set
	p, err := h.Start(file, inherited, overrides, keys...)
	if err == nil {
		memory.group = p.Pid()
	}
	memory.Unlock()
	if err != nil {
		return l, err
	}
	l.reported, l.err = p.Wait(ctx)
	l.started, l.output, l.exchanges = p.Launched, p.Output(), m.TakeExchanges()
	l.memory = memory.getPeakRSS(p.State())
	return l, nil
}

// writeWorkload creates the harness's input file in directory, or in the default temporary directory if that is empty.
func (s *Suite) writeWorkload(directory string) (string, error) {
	file, err := os.CreateTemp(directory, "workload-*.json")
	if err != nil {
		return "", err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(s.workload), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (s *Suite) startUpstreams() (endpoints []provider.Endpoint, stop func(), err error) {
	if s.runner.config.Paid() {
		endpoint, err := s.runner.resolveEndpoint()
		return []provider.Endpoint{endpoint}, func() {}, err
	}
	server, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{BuildScript(s.workload)}, Latency: s.runner.config.ScriptedLatency})
	if err != nil {
		return nil, nil, err
	}
	return server.Endpoints(), func() { server.Close() }, nil
}

// BuildScript returns the scripted provider's replies for one run of w.
func BuildScript(w workload.Workload) scripted.Script {
	script := scripted.Script{Prompt: strings.TrimSpace(w.Agent.UserMessage), Answer: "That is everything you asked for."}
	if w.OutputSchema != nil {
		script.Answer = string(workload.GenerateValue(w.OutputSchema))
	}
	for _, names := range w.Plan() {
		calls := make([]provider.Call, len(names))
		for i, name := range names {
			tool, _ := w.Agent.Tools.Find(name)
			calls[i] = provider.Call{Name: name, Arguments: workload.GenerateValue(tool.Parameters)}
		}
		script.Turns = append(script.Turns, calls)
	}
	return script
}

// buildProtocolVariables returns the environment variables of package ebp for spec.
func (s *Suite) buildProtocolVariables(spec caseSpec) []string {
	c := s.runner.config
	sampling := provider.SelectSampling(c.selectWire(), c.Model)
	stream := "0"
	if c.Stream {
		stream = "1"
	}
	return []string{
		fmt.Sprint(ebp.RunsVariable, "=", spec.runs), fmt.Sprint(ebp.ConcurrencyVariable, "=", max(1, spec.concurrency)),
		ebp.ProviderVariable + "=" + string(c.selectWire()), ebp.StreamVariable + "=" + stream,
		formatOptionalVariable(ebp.TemperatureVariable, sampling.Temperature), formatOptionalVariable(ebp.SeedVariable, sampling.Seed),
		ebp.ReasoningEffortVariable + "=" + sampling.ReasoningEffort,
	}
}

func formatOptionalVariable[T any](name string, value *T) string {
	if value == nil {
		return name + "="
	}
	return fmt.Sprint(name, "=", *value)
}

// buildNoProxyVariables adds the meter's address to the no_proxy list of env. Python would
// otherwise send loopback requests to an HTTP proxy.
func buildNoProxyVariables(env []string) []string {
	hosts := strings.TrimPrefix(cmp.Or(process.Getenv(env, "no_proxy"), process.Getenv(env, "NO_PROXY"))+",127.0.0.1", ",")
	if strings.HasPrefix(hosts, "*,") { // "*" matches every host only if it is the sole entry
		return nil
	}
	return []string{"no_proxy=" + hosts, "NO_PROXY=" + hosts}
}

// listAPIKeys returns the provider API keys in the configured environment.
func (r *Runner) listAPIKeys() (keys []string) {
	for _, name := range provider.ListEnvironmentVariables() {
		if value := strings.TrimSpace(process.Getenv(r.config.Env, name)); value != "" && !strings.Contains(value, "://") {
			keys = append(keys, value)
		}
	}
	return keys
}

// removeAPIKeys returns env without the provider variables and without any variable that
// contains one of keys.
func removeAPIKeys(env, keys []string) []string {
	const minKeyLength = 12 // a shorter key is a placeholder, and may be a substring of a path
	names := provider.ListEnvironmentVariables()
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name) || slices.ContainsFunc(keys, func(key string) bool { return len(key) >= minKeyLength && strings.Contains(value, key) })
	})
}
