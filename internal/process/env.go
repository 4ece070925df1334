package process

import (
	"slices"
	"strings"
)

// Getenv returns the value that a child with this environment would see.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
