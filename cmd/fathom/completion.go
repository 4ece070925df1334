package main

import (
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/pipeline"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

// bashInitFunction replaces the function that cobra's script calls when the bash-completion package
// is absent, because cobra's version needs that package too. The script passes words to eval,
// so a command line with a redirection is left to bash's file completion.
const bashInitFunction = `
__fathom_init_completion() {
    local word line=${COMP_LINE:0:COMP_POINT}
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        [[ $word != [\<\>\&]* ]] || return
    done
    read -ra words <<<"$line"
    [[ $line != *[[:space:]] ]] || words+=("")
    cword=$((${#words[@]} - 1))
    cur=${words[cword]}
}
`

func newCompletionCommand(con console) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the completion script for bash, zsh or fish",
		Long: `Prints a script that completes commands, flags and their values. The script calls
fathom for each completion, so it needs no update. Add the line for your shell
to its start-up file.`,
		Example: `  eval "$(fathom completion bash)"     # ~/.bashrc
  eval "$(fathom completion zsh)"      # ~/.zshrc, after compinit
  fathom completion fish | source      # ~/.config/fish/config.fish`,
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			script, err := generateCompletionScript(cmd.Root(), strings.ToLower(strings.Join(args, " ")))
			if err == nil {
				_, err = io.WriteString(con.stdout, script)
			}
			return err
		},
	}
}

func generateCompletionScript(root *cobra.Command, shell string) (string, error) {
	var script strings.Builder
	switch shell {
	case "bash":
		err := root.GenBashCompletionV2(&script, true)
		return script.String() + bashInitFunction, err
	case "zsh":
		err := root.GenZshCompletion(&script)
		return script.String(), err
	case "fish":
		// The script passes unquoted arguments to eval, so Tab would run half of --setup 'make && ./app'.
		err := root.GenFishCompletion(&script, true)
		return strings.ReplaceAll(script.String(), "(commandline -opc)", "(commandline -opc | string escape)"), err
	}
	return "", errors.New("completion needs one shell: bash, zsh or fish")
}

// registerCompletions sets the completion function of each flag in functions that cmd has. Other flags complete file names.
func registerCompletions(cmd *cobra.Command, functions map[string]cobra.CompletionFunc) {
	for name, complete := range functions {
		if cmd.Flags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // fails only for an unknown or already registered flag
		}
	}
}

// registerPipelineCompletions completes the flag values of a command that runs the pipeline.
func (con console) registerPipelineCompletions(cmd *cobra.Command, loadConfig configLoader) {
	registerCompletions(cmd, map[string]cobra.CompletionFunc{
		"base":             con.completeGitRefs,
		"scenario":         completeScenarios,
		"output":           completeValues("table", "json", "csv", "markdown", "html", "benchfmt"),
		"fail-on":          completeValues(string(config.FailOnRegression), string(config.FailOnInconclusive), string(config.FailOnNever)),
		"provider":         completeValues(live.Providers()...),
		"save-baseline":    loadConfig.completeBaselines,
		"check-regression": loadConfig.completeBaselines,
	})
}

func completeValues(values ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return filterByPrefix(values, prefix), cobra.ShellCompDirectiveNoFileComp
	}
}

func (con console) completeGitRefs(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	git := exec.CommandContext(cmd.Context(), "git", "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes")
	git.Env = con.env
	refs, _ := git.Output() // empty outside a repository
	return filterByPrefix(append(strings.Fields(string(refs)), "HEAD"), prefix), cobra.ShellCompDirectiveNoFileComp
}

// completeScenarios completes the last element of a comma-separated list.
func completeScenarios(_ *cobra.Command, _ []string, list string) ([]string, cobra.ShellCompDirective) {
	earlierElements := list[:strings.LastIndex(list, ",")+1]
	var candidates []string
	for _, name := range scenario.ListNames() {
		candidates = append(candidates, earlierElements+name)
	}
	return filterByPrefix(append(candidates, "all", "none"), list), cobra.ShellCompDirectiveNoFileComp
}

// completeBaselines completes the names of the saved baselines. If none matches prefix, the shell completes file names.
func (loadConfig configLoader) completeBaselines(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	cfg, err := loadConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	baselines, _ := pipeline.Run{Config: cfg, Dir: "."}.GetBaselineStore().LoadBaselines(nil) // empty if the store is missing or corrupt
	var names []string
	for _, saved := range baselines {
		names = append(names, saved.Name)
	}
	return filterByPrefix(names, prefix), cobra.ShellCompDirectiveDefault
}

func filterByPrefix(values []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !strings.HasPrefix(value, prefix) })
}
