package main

import (
	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/internal/actions"
)

func newActionCommand(con console) *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as the GitHub Action",
		Long: `The GitHub Action's entry point. It has no flags: it reads its inputs from
INPUT_* and its event from GITHUB_*.`,
		Args:   rejectArguments("the Action takes inputs, under `with`"),
		PreRun: con.startWatchdog,
		RunE: func(cmd *cobra.Command, _ []string) error {
			action := actions.New(con.env, con.stdout)
			progress := newProgress(action.Log(), false)
			defer progress.Close()
			return exitCode(action.Run(cmd.Context(), progress.Update))
		},
	}
}
