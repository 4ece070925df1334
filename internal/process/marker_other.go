//go:build unix && !linux

package process

import (
	"math/rand/v2"
	"os"
	"strconv"
)

// Without /proc the marker is an environment variable, which ps can list.

const markerVariable = "FATHOM_RUN_MARKER"

const listMarkedFunction = `list_marked() { ps -AEww -o pid= -o command= | awk -v id="$1" 'index($0 " ", " ` + markerVariable + `=" id " ") { print $1 }'; }`

func newMarker() int { return int(rand.Int32()) }

func hasMarker() bool { return os.Getenv(markerVariable) != "" }

func setMarker(marker int) error { return os.Setenv(markerVariable, strconv.Itoa(marker)) }
