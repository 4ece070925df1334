//go:build browser && unix

package report

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var screenshots = flag.String("screenshots", "", "save screenshots of the pages in this `directory`")

// A browser is Chromium, driven over the pipes of its DevTools protocol.
type browser struct {
	commands, responses *os.File
	reader              *bufio.Reader
	lastCommandID       int64
	events              []gjson.Result
}

type params = map[string]any

func requireValue[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func startBrowser(t testing.TB) *browser {
	childCommands, commands, _ := os.Pipe()
	responses, childResponses, _ := os.Pipe()
	profile := requireValue(os.MkdirTemp("", "chromium"))
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions", "--no-first-run",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium's sandbox does not run as root.
	}
	cmd.ExtraFiles = []*os.File{childCommands, childResponses}
	if err := cmd.Start(); err != nil {
		t.Fatalf("these tests need Chromium: %v", err)
	}
	childCommands.Close()
	childResponses.Close()
	t.Cleanup(func() {
		commands.Close() // Chromium exits when this pipe closes.
		_ = cmd.Wait()
		responses.Close()
		_ = os.RemoveAll(profile)
	})
	return &browser{commands: commands, responses: responses, reader: bufio.NewReader(responses)}
}

type tab struct {
	*browser
	t       testing.TB
	session string
}

func (b *browser) openTab(t testing.TB) tab {
	b.events = nil
	tab := tab{browser: b, t: t}
	target := tab.sendCommand("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	tab.session = tab.sendCommand("Target.attachToTarget", params{"targetId": target, "flatten": true}).Get("sessionId").Str
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		tab.sendCommand(domain+".enable", params{})
	}
	tab.setViewport(viewport{1280, "light"})
	return tab
}

// waitForMessage records the events of this tab until a message has value at the JSON path.
func (tab tab) waitForMessage(path string, value any) gjson.Result {
	tab.t.Helper()
	_ = tab.responses.SetReadDeadline(time.Now().Add(3 * time.Minute))
	for {
		line, err := tab.reader.ReadString(0)
		if err != nil {
			tab.t.Fatalf("waiting for Chromium's %s %v: %v", path, value, err)
		}
		message := gjson.Parse(line)
		if message.Get("sessionId").Str != tab.session {
			continue
		}
		if tab.events = append(tab.events, message); message.Get(path).Value() == value {
			return message
		}
	}
}

func (tab tab) sendCommand(method string, p params) gjson.Result {
	tab.t.Helper()
	tab.lastCommandID++
	command := params{"id": tab.lastCommandID, "method": method, "params": p}
	if tab.session != "" {
		command["sessionId"] = tab.session
	}
	requireValue(tab.commands.Write(append(requireValue(json.Marshal(command)), 0)))
	response := tab.waitForMessage("id", float64(tab.lastCommandID))
	if response.Get("error").Exists() || response.Get("result.exceptionDetails").Exists() {
		tab.t.Fatalf("%s %v: %s", method, p, response)
	}
	return response.Get("result")
}

func (tab tab) openPage(page string) {
	path := filepath.Join(tab.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		tab.t.Fatal(err)
	}
	tab.events = nil
	tab.sendCommand("Page.navigate", params{"url": "file://" + path})
	const loaded = "Page.loadEventFired"
	if !slices.ContainsFunc(tab.events, func(e gjson.Result) bool { return e.Get("method").Str == loaded }) {
		tab.waitForMessage("method", loaded)
	}
}

type viewport struct {
	width  int
	scheme string
}

func (tab tab) setViewport(v viewport) {
	tab.sendCommand("Emulation.setDeviceMetricsOverride", params{"width": v.width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	tab.sendCommand("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": v.scheme}}})
}

func (tab tab) evaluateScript(script string) gjson.Result {
	tab.t.Helper()
	return tab.sendCommand("Runtime.evaluate", params{"expression": script, "returnByValue": true, "awaitPromise": true}).Get("result.value")
}

func (tab tab) assertScriptResult(description, script string, expected any) {
	tab.t.Helper()
	if actual, expected := string(requireValue(json.Marshal(tab.evaluateScript(script).Value()))), string(requireValue(json.Marshal(expected))); actual != expected {
		tab.t.Errorf("%s: got %s, expected %s", description, actual, expected)
	}
}

// pressKeys focuses the first element that matches selector and types keys.
func (tab tab) pressKeys(selector string, keys ...string) {
	tab.t.Helper()
	tab.evaluateScript("document.querySelector(`" + selector + "`).focus()")
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key}
		if key == "Enter" {
			event["text"] = "\r"
		} else if len(key) == 1 {
			event["text"] = key
		}
		tab.sendCommand("Input.dispatchKeyEvent", event)
	}
}

// listErrors returns the errors of the page and its requests for any other resource.
func (tab tab) listErrors() (found []string) {
	for _, e := range tab.events {
		switch url := e.Get("params.request.url").Str; e.Get("method").Str {
		case "Network.requestWillBeSent":
			if !strings.HasSuffix(url, "/report.html") && url != "data:," {
				found = append(found, url)
			}
		case "Log.entryAdded", "Runtime.exceptionThrown":
			found = append(found, e.Raw)
		}
	}
	return found
}

func (tab tab) listUnnamedControls() (roles []string) {
	for _, node := range tab.sendCommand("Accessibility.getFullAXTree", params{}).Get("nodes").Array() {
		role := node.Get("role.value").Str
		if slices.Contains([]string{"button", "searchbox", "link", "image", "tree", "treeitem", "columnheader"}, role) && node.Get("name.value").Str == "" {
			roles = append(roles, role)
		}
	}
	return roles
}

func (tab tab) saveScreenshot(name string) {
	if *screenshots == "" {
		return
	}
	size := tab.evaluateScript(`({width: innerWidth, height: Math.min(document.body.scrollHeight, 2400)})`)
	clip := params{"x": 0, "y": 0, "width": size.Get("width").Num, "height": size.Get("height").Num, "scale": 1}
	image := tab.sendCommand("Page.captureScreenshot", params{"captureBeyondViewport": true, "clip": clip}).Get("data").Str
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), requireValue(base64.StdEncoding.DecodeString(image)), 0o644); err != nil {
		tab.t.Fatal(err)
	}
}
