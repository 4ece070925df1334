// Package host holds the Action that runs on the runner itself. It has no Go
// code to import: its test keeps action.yml in sync with the container Action's.
package host

//go:generate go test -run TestInputsAndOutputsAreTheContainerActions -update
