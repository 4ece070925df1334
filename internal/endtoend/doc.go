// Package endtoend tests fathom as a released artifact: installed, started as a GitHub
// runner would start it, and combined with real shells, toolchains and clients.
// Its tests need the build tag acceptance and the tools that .ci/run installs.
package endtoend
