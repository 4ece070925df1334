//go:build acceptance && linux

package endtoend

import (
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// cloneRelease returns a copy of the release's repository and of its archives, for a test to change.
func cloneRelease(t *testing.T) (repository, dist string) {
	dir := t.TempDir()
	runScript(t, dir, `git clone --quiet "$1" source && cp -r "$2" dist`, release.source, release.dist)
	return dir + "/source", dir + "/dist"
}

// startRegistry serves images on loopback, and returns its address and a registries.conf that allows it.
func startRegistry(t *testing.T) (address, conf string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	address, dir := listener.Addr().String(), t.TempDir()
	requireNoError(t, listener.Close())
	writeFiles(t, dir,
		"config.yml", "version: 0.1\nstorage: {inmemory: {}}\nhttp: {addr: '"+address+"'}\n",
		"registries.conf", "[[registry]]\nlocation = '"+address+"'\ninsecure = true\n")
	registry := exec.CommandContext(t.Context(), "docker-registry", "serve", dir+"/config.yml")
	requireNoError(t, registry.Start())
	t.Cleanup(func() { _ = registry.Wait() })
	if !waitUntil(func() bool {
		response, err := http.Get("http://" + address + "/v2/")
		return err == nil && response.Body.Close() == nil
	}) {
		t.Fatal("the registry did not start")
	}
	return address, dir + "/registries.conf"
}

func TestMajorTagPullsTheReleasedImage(t *testing.T) {
	t.Parallel()
	repository, dist := cloneRelease(t)
	registry, conf := startRegistry(t)
	t.Cleanup(func() {
		runScript(t, "/", `buildah images --quiet --filter label=org.opencontainers.image.version=`+version+` | xargs --no-run-if-empty buildah rmi`)
	})
	// Without conf, the push fails because the registry has no TLS.
	runWithExitCode(t, 2, newShellCommand(repository, `BASE=scratch .ci/release image `+version+` "$1" "$2/org/fathom-bench"`, dist, registry))

	// BASE=scratch saves time. cmd/fathom tests the image with its real base.
	out := runScript(t, repository, `
		buildah() { command buildah --registries-conf "$REGISTRIES" "$@"; }
		export -f buildah && export REGISTRIES=$3
		for arch in amd64 arm64; do cp -n "$1/`+archive+`" "$1/fathom_linux_$arch.tar.gz" || true; done
		BASE=scratch .ci/release image `+version+` "$1" "$2/org/fathom-bench"
		.ci/release point `+version+` "$1" http://127.0.0.1/unused
		git diff --name-only `+version+` v1
		image=$(git show v1:action.yml | sed -n 's|^  image: docker://||p')
		echo "$image"
		buildah manifest inspect "$image"
		container=$(buildah from --quiet --pull-always "$image")
		trap 'buildah rm "$container" >/dev/null' EXIT
		buildah inspect --format '{{.OCIv1.Config.Entrypoint}}' "$container"
		buildah run --isolation chroot "$container" -- /usr/local/bin/fathom --version`, dist, registry, conf)
	assertContains(t, out, "refs/tags/action-"+version+"\n+refs/tags/v1\naction.yml\nhost/release.json\n"+registry+"/org/fathom-bench@sha256:",
		`"amd64"`, `"arm64"`, "[/usr/local/bin/fathom action]", "fathom "+version)
}

func TestMajorTagFollowsOnlyTheNewestFullRelease(t *testing.T) {
	t.Parallel()
	repository, dist := cloneRelease(t)
	writeFiles(t, dist, "image.txt", "localhost/unused\n")
	for _, step := range []struct{ tag, expected string }{
		{"v1.9.0", "v1.9.0"}, {"v1.10.0", "v1.10.0"}, {"v1.9.1", "v1.10.0"}, {"v1.11.0-rc.1", "v1.10.0"}, {"v1.11.0", "v1.11.0"},
	} {
		subject := runScript(t, repository, `git tag "$1" && .ci/release point "$1" "$2" unused >/dev/null && git log -1 --format=%s v1`, step.tag, dist)
		if !strings.HasSuffix(subject, " "+step.expected) {
			t.Errorf("after %s, v1 is %q", step.tag, subject)
		}
	}
}

func TestReleaseRefusesBadInput(t *testing.T) {
	t.Parallel()
	repository, dist := cloneRelease(t)
	for script, expected := range map[string]string{
		`.ci/release`:                               "Usage",
		`.ci/release archives v1 ../new`:            "not a version",
		`.ci/release archives v1.0.9 ../new`:        "there is no tag v1.0.9",
		`.ci/release archives ` + version + ` "$1"`: "is not empty",
	} {
		assertContains(t, runWithExitCode(t, 2, newShellCommand(repository, script, dist)), expected)
	}
}
