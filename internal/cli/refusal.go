package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refusal is the error of a flag of perf's that needs something we lack.
type refusal struct{ flag, remedy string }

func (r refusal) Error() string { return "--" + r.flag + " is not supported: " + r.remedy }

// refuse rejects a flag of perf's, saying what to do in its place.
func refuse(flags *pflag.FlagSet, name, short, remedy string) {
	flags.BoolFuncP(name, short, "", func(string) error { return refusal{name, remedy} })
	flags.Lookup(name).Hidden = true
}

// refuseAll refuses several flags with one remedy. Each is written name, or name/short.
func refuseAll(flags *pflag.FlagSet, remedy, list string) {
	for flag := range strings.FieldsSeq(list) {
		name, short, _ := strings.Cut(flag, "/")
		refuse(flags, name, short, remedy)
	}
}

// explainFlagError rewords the errors of parsing flags that are likely to come from a habit of perf.
func explainFlagError(cmd *cobra.Command, err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		switch cmd.Name() {
		case "record":
			return fmt.Errorf("%w; if it is perf's, use perf record, whose files hotasm reads", err)
		case "diff":
			return fmt.Errorf("%w; diff has flags of its own, so for perf's use perf diff", err)
		}
	}
	return err
}

// perfCommandRemedy says what to do in place of a command that only perf has, or returns "" for any other word.
func perfCommandRemedy(name string) string {
	switch name {
	case "top":
		return "run `hotasm record -a -- sleep 5`, and then `hotasm`"
	case "archive":
		return "use `hotasm pack`"
	case "inject":
		return "jitdump files need no such step; for anything else use perf inject"
	case "c2c":
		return "`hotasm explain` finds false sharing"
	case "mem":
		return "record with perf mem record, and then run `hotasm --data-type`"
	case "evlist":
		return "use `hotasm report --header-only`"
	case "version":
		return "use `hotasm --version`"
	case "config":
		return "use perf config, whose settings hotasm reads"
	case "bench", "buildid-cache", "buildid-list", "check", "daemon", "data", "ftrace", "iostat", "kallsyms", "kmem", "kvm", "kwork",
		"list", "lock", "probe", "sched", "stat", "timechart", "trace":
		return "use perf " + name
	}
	return ""
}
