package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// parsed adds a flag whose value parse turns into *value.
func parsed[T any](flags *pflag.FlagSet, value *T, name, short, usage string, parse func(string) (T, error)) {
	flags.FuncP(name, short, usage, func(text string) error {
		result, err := parse(text)
		if err == nil {
			*value = result
		}
		return err
	})
}

// oneOf returns a parser that gives the position of a word in a list, whatever its case.
func oneOf[T ~uint8](words ...string) func(string) (T, error) {
	return func(text string) (T, error) {
		if at := slices.Index(words, strings.ToLower(text)); at >= 0 {
			return T(at), nil
		}
		return 0, errors.New("use one of " + strings.Join(words, ", "))
	}
}

func parseNames(list string) ([]string, error) { return input.ParseNames(list), nil }

func parsePatterns(list string) (resolve.Patterns, error) { return resolve.ParsePatterns(list), nil }

// parseCount reads a number that cannot be negative.
func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("use a number from 0 to 65535")
	}
	return int(n), nil
}

func parseWidths(list string) (widths []int, err error) {
	for _, text := range input.ParseNames(list) {
		width, err := parseCount(text)
		if err != nil {
			return nil, err
		}
		widths = append(widths, width)
	}
	return widths, nil
}

// addSourceFlags adds the flags that say where source has moved to.
func addSourceFlags(flags *pflag.FlagSet, finder *source.Finder) {
	flags.StringVar(&finder.Prefix, "prefix", "", "look for source under this `directory`")
	parsed(flags, &finder.Strip, "prefix-strip", "", "drop the first `N` directories from the paths of source files", parseCount)
	flags.Func("source-map", "`OLD=NEW`: look under NEW too for source that was under OLD (repeatable)", func(text string) error {
		move, err := source.ParseMove(text)
		finder.Moves = append(finder.Moves, move)
		return err
	})
	flags.StringArrayVar(&finder.OwnDirs, "own", nil, "source under this `directory` is your own, in place of a guess (repeatable)")
}

// addSkidFlag adds --skid. Its help starts with scope, which says what it applies to.
func addSkidFlag(flags *pflag.FlagSet, skid *resolve.Skid, scope string) {
	usage := scope + "blame the instruction before the sampled one: `N` is 0 (never), 1 (always) or auto (for timers)"
	parsed(flags, skid, "skid", "", usage, oneOf[resolve.Skid]("auto", "0", "1"))
}

// groupingOf reads --group, which leaves events as they were recorded unless it is given or negated.
func groupingOf(flags *pflag.FlagSet, group bool) profile.Grouping {
	switch {
	case group:
		return profile.Together
	case flags.Changed("group"):
		return profile.Apart
	}
	return profile.AsRecorded
}
