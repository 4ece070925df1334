package document

import "strings"

// FormatCPU returns the CPU model name without trademark signs and generic words.
func FormatCPU(model string) Text {
	for _, word := range []string{"(R)", "(TM)", " Processor"} {
		model = strings.ReplaceAll(model, word, "")
	}
	for _, word := range []string{" CPU ", " @ "} {
		model = strings.ReplaceAll(model, word, " ")
	}
	return NewProse(model)
}

// TrimImportPath returns function qualified by its package name only. Import paths inside type
// arguments are kept.
func TrimImportPath(function string) string {
	name, _, _ := strings.Cut(function, "[")
	if short := function[strings.LastIndexByte(name, '/')+1:]; short != "" {
		return short
	}
	return function
}
