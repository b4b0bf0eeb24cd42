package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const formatMarkdown = "markdown"

func stagesCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "stages [NAME]",
		Short: "List the stages, or show one's inputs and outputs",
		Example: `  cuaplan stages
  cuaplan stages episode`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: app.stages.Names(),
	}
	format := formatFlag(command, formatMarkdown)
	command.RunE = func(_ *cobra.Command, args []string) error {
		stages := app.stages
		if len(args) > 0 {
			if stages = (plan.Registry{app.stages.Find(args[0])}); stages[0] == nil {
				return usageError{fmt.Errorf("there is no stage %q; %s",
					args[0], plain.Suggest(args[0], app.stages.Names()))}
			}
		}
		if format.name == formatMarkdown {
			printReference(app.stdout, stages)
			return nil
		}
		table := tabwriter.NewWriter(app.stdout, 0, 0, 2, ' ', 0)
		if len(args) > 0 {
			printStage(table, stages[0])
		} else {
			for _, stage := range stages {
				fmt.Fprintf(table, "%s\t%s\n", stage.Name, stage.Summary)
			}
		}
		return table.Flush()
	}
	return command
}

// fieldRows gives each field's name, type and meaning, and those of the keys inside it.
func fieldRows(fields []plan.Field, prefix string) (rows [][3]string) {
	for _, field := range fields {
		if field.Name == "" {
			rows = append(rows, [3]string{"(declared)", "", field.Doc})
			continue
		}
		about := []string{field.Doc}
		if len(field.Enum) > 0 {
			about = append(about, "One of "+strings.Join(field.Enum, ", ")+".")
		}
		if field.Min != "" && field.Max != "" {
			about = append(about, "From "+field.Min+" to "+field.Max+".")
		} else if field.Min != "" {
			about = append(about, "At least "+field.Min+".")
		}
		if field.Required {
			about = append(about, "Required.")
		} else if field.Default != "" {
			about = append(about, "Default: "+strings.TrimSuffix(field.Default, ".")+".")
		}
		rows = append(rows,
			[3]string{prefix + field.Name, field.TypeName(), strings.TrimSpace(strings.Join(about, " "))})
		rows = append(rows, fieldRows(field.Fields(), prefix+field.Name+".")...)
	}
	return rows
}

type fieldTable struct {
	title string
	rows  [][3]string
}

func fieldTables(stage *plan.Stage) (tables []fieldTable) {
	inputs, outputs := fieldRows(stage.Inputs, ""), fieldRows(stage.Outputs, "")
	for _, table := range []fieldTable{{"Input", inputs}, {"Output", outputs}} {
		if len(table.rows) > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

func printStage(w io.Writer, stage *plan.Stage) {
	fmt.Fprintf(w, "%s: %s\n", stage.Name, stage.Summary)
	for _, table := range fieldTables(stage) {
		fmt.Fprintf(w, "\n%ss\n", table.title)
		for _, row := range table.rows {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", row[0], row[1], row[2])
		}
	}
}

func printReference(w io.Writer, stages plan.Registry) {
	fmt.Fprint(w, "# Stages\n\nThis page is the output of `cuaplan stages --format markdown`. ",
		"A handle input that a plan leaves out is bound to the one earlier output of its type; "+
			"see [the plan language](plans.md#handles).\n")
	for _, stage := range stages {
		fmt.Fprintf(w, "\n## %s\n\n%s\n", stage.Name, stage.Summary)
		for _, table := range fieldTables(stage) {
			fmt.Fprintf(w, "\n| %s | Type | Meaning |\n|---|---|---|\n", table.title)
			for _, row := range table.rows {
				fmt.Fprintf(w, "| `%s` | %s | %s |\n", row[0], row[1], strings.ReplaceAll(row[2], "|", `\|`))
			}
		}
	}
}
