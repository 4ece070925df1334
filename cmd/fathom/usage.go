package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/internal/config"
)

// printGroupedUsage prints the synopsis, examples and flags of cmd. Unlike cobra's default,
// it wraps the flags to the terminal's width and divides a long list under headings.
func (con console) printGroupedUsage(cmd *cobra.Command) error {
	w := cmd.OutOrStderr()
	fmt.Fprintf(w, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(w, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, group := range groupFlags(cmd.Flags()) {
		fmt.Fprintf(w, "\n%s:\n%s", group.Name(), group.FlagUsagesWrapped(getTerminalWidth(con.stdout)))
	}
	return nil
}

// groupFlags returns one flag set for each heading, named after it, in order of first appearance.
func groupFlags(flags *pflag.FlagSet) (groups []*pflag.FlagSet) {
	const maxUngroupedFlags = 12
	var all []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) { all = append(all, flag) })
	for _, flag := range all {
		heading := "Flags"
		if len(all) > maxUngroupedFlags {
			heading = cmp.Or(config.GetHeading(flag.Name), heading)
		}
		index := slices.IndexFunc(groups, func(group *pflag.FlagSet) bool { return group.Name() == heading })
		if index < 0 {
			index, groups = len(groups), append(groups, pflag.NewFlagSet(heading, pflag.ContinueOnError))
			groups[index].SortFlags = false
		}
		groups[index].AddFlag(flag)
	}
	return groups
}
