import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer

from harborco.cli import options as o
from harborco.errors import InputError

if TYPE_CHECKING:
    from harborco.games.game import Game

command = Typer(help="Make, check, convert and tune games.", no_args_is_help=True)

GameArgument = Annotated[str, Argument(metavar="GAME", help="A built-in name, YAML file, sheet or testbed folder.")]
To = Annotated[Path, Option("--to", "--out", help="Where to save it. The extension sets the format.", metavar="FILE")]
Topic = Annotated[str | None, Option(help="What the story is about. The default is drawn from the seed.")]
Seed = Annotated[int, Option(help="Another seed gives another result.")]
Tries = Annotated[int, Option(help="Drafts of each part of a story before giving up.", min=1)]
ReadBack = Annotated[bool, Option(help="Check each brief with a call that reads it without the scores.")]
WriterSets = Annotated[
    list[str] | None, Option("--set", help="A setting of the model, as in max_tokens=8000.", metavar="KEY=VALUE")
]
_WRITER = "The model that writes the story, such as openai:MODEL."


@command.command("list")
def list_(as_json: o.Json = False) -> None:
    """List the built-in games."""
    from harborco.api.games import list_games
    from harborco.cli.game_output import print_games

    print_games(list_games(), as_json)


@command.command()
def new(
    file: Annotated[Path, Argument(help="A .yaml file, or a .csv or .xlsx sheet.")],
    price: Annotated[bool, Option("--price", help="Start from a sale at one price, with drawn limits.")] = False,
    force: o.Force = False,
) -> None:
    """Write a playable game to start from."""
    from harborco.api.games import new_game

    path = new_game(file, price=price, force=force)
    print(f"Saved {path}. Edit it, and then run: harborco game check {path}")


@command.command()
def check(
    game: GameArgument,
    plot: Annotated[Path | None, Option(help="Draw the deals in a PNG, PDF or SVG file.", metavar="FILE")] = None,
    front: Annotated[bool, Option("--front", help="List the efficient deals that pass.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if there is a warning.")] = False,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Count deals, find fair ones, and warn of design faults."""
    from harborco.api.games import check_game

    result = check_game(game, front=front, plot=plot, force=force)
    if as_json:
        print(json.dumps(result.as_dict(), indent=2))
    else:
        from harborco.cli.game_output import print_check

        print_check(result)
    if strict and result.warnings:
        raise Exit(1)


@command.command()
def convert(
    game: GameArgument,
    to: To,
    format: Annotated[
        str | None, Option(help="yaml, csv, tsv, xlsx, html (role sheets), roles (a file per party) or testbed.")
    ] = None,
    protocol: Annotated[
        str | None, Option(help="For role sheets: final_proposal, offers or votes. The default is the game's own.")
    ] = None,
    rounds: Annotated[int | None, Option(help="For role sheets: the rounds of talk. [default: 4]")] = None,
    votes: Annotated[int | None, Option(help="For role sheets: the most formal votes. [default: 3]")] = None,
    caucus: Annotated[bool, Option("--caucus", help="For role sheets: allow private messages.")] = False,
    mediator: Annotated[bool, Option("--mediator", help="For role sheets: add a mediator, with a sheet.")] = False,
    seed: Annotated[int | None, Option(help="For role sheets: which draw of a game with draws. [default: 0]")] = None,
    force: o.Force = False,
) -> None:
    """Save as YAML, a sheet, a testbed folder or role sheets."""
    from harborco.api.games import save_game
    from harborco.authoring.formats import ROLE_SHEETS, format_of
    from harborco.cli.game_output import print_draw, print_saved
    from harborco.games.loading import load_game

    loaded = load_game(game)
    talks: dict[str, Any] = {"rounds": rounds, "votes": votes, "caucus": caucus, "mediator": mediator}
    path = save_game(loaded, to, format=format, force=force, protocol=protocol, seed=seed, **talks)
    print_saved(loaded.replace(rules={"protocol": protocol}) if protocol else loaded, path, format)
    if loaded.draws and format_of(path, format) in ROLE_SHEETS:
        print_draw(loaded, seed or 0)


@command.command()
def tune(
    game: GameArgument,
    passing: Annotated[int | None, Option(help="How many deals should pass.")] = None,
    unanimous: Annotated[int | None, Option(help="How many deals all parties should accept.")] = None,
    to: Annotated[Path | None, Option("--to", "--out", help="Save the tuned game.", metavar="FILE")] = None,
    keep: Annotated[list[str] | None, Option(help="Leave this party's threshold alone.", metavar="PARTY")] = None,
    with_bonus: Annotated[bool, Option("--with-bonus", help="Aim at the counts with the proposer's bonus.")] = False,
    effort: Annotated[float, Option(help="Search this many times as long, where the game is large.", min=0.01)] = 1,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Change thresholds as little as the wanted counts need."""
    from harborco.api.games import save_game, tune_game
    from harborco.cli.game_output import print_tuning

    tuning = tune_game(game, passing, unanimous, keep=keep or (), with_bonus=with_bonus, effort=effort)
    if to:
        save_game(tuning.game, to, force=force, comment=f"The game {game}, with tuned thresholds.")
    print_tuning(tuning, as_json)
    print(f"Saved {to}." if to else "Nothing was saved. To save it, add --to FILE.", file=sys.stderr)


@command.command()
def generate(
    to: Annotated[Path, Option("--to", "--out", help="A file, or a folder for several games.", metavar="PATH")],
    count: Annotated[int | None, Option(help="How many games. [default: 1]")] = None,
    parties: Annotated[int | None, Option(help="[default: 6]")] = None,
    issues: Annotated[int | None, Option(help="[default: 5]")] = None,
    options: Annotated[str | None, Option(help="Per issue: one number, or a list. [default: 3,3,4,4,5]")] = None,
    conflict: Annotated[float | None, Option(help="From 0 (all agree) to 1 (two even camps). [default: 0.8]")] = None,
    difficulty: Annotated[float | None, Option(help="One deal in this many passes. [default: 13.1, as base]")] = None,
    seed: Seed = 1,
    agent: Annotated[str | None, Option(help=f"{_WRITER} Without one, the text is plain.")] = None,
    topic: Topic = None,
    base_url: o.BaseUrl = None,
    sets: WriterSets = None,
    tries: Tries = 3,
    read_back: ReadBack = True,
    budget: o.Budget = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Make seeded new games, which no model has seen."""
    from harborco.api.games import generate_games
    from harborco.cli.game_output import print_games

    if not agent and (topic or base_url or sets):
        raise InputError("--topic, --base-url and --set are for the model that writes the story. Add --agent.")
    if to.suffix and not to.is_dir() and (count or 1) > 1:
        raise InputError(f"{to}: {count} games need a folder. Give a name without an extension.")
    shape = {"parties": parties, "issues": issues, "options": options, "conflict": conflict, "difficulty": difficulty}
    games = generate_games(**o.overrides(None, count=count, seed=seed, **shape))
    paths = {name: to if to.suffix and not to.is_dir() else to / f"{name}.yaml" for name in games}
    writer_options = _writer_options(
        sets, base_url, topic=topic, seed=seed, tries=tries, read_back=read_back, budget=budget
    )
    saved = _write_stories_and_save(games, paths, to, force, agent, writer_options)
    print_games({str(paths[name]): game for name, game in saved.items()}, as_json)


@command.command()
def reframe(
    game: GameArgument,
    agent: Annotated[str, Option(help=_WRITER)],
    to: To,
    topic: Topic = None,
    seed: Seed = 1,
    base_url: o.BaseUrl = None,
    sets: WriterSets = None,
    tries: Tries = 3,
    read_back: ReadBack = True,
    budget: o.Budget = None,
    force: o.Force = False,
) -> None:
    """Have a model write a new story for the same scores."""
    from harborco.cli.game_output import print_saved
    from harborco.games.loading import load_game

    name = Path(game).stem or "game"
    writer_options = _writer_options(
        sets, base_url, topic=topic, seed=seed, tries=tries, read_back=read_back, budget=budget
    )
    saved = _write_stories_and_save({name: load_game(game)}, {name: to}, to, force, agent, writer_options)
    print_saved(saved[name], to)


def _writer_options(sets: list[str] | None, base_url: str | None, **options: Any) -> dict[str, Any]:
    """Combine the model's settings from `--set` with the command's own options for writing a story."""
    settings = o.overrides(sets, base_url=base_url)
    if key := min(settings.keys() & {*options, "agent", "games", "journal"}, default=None):
        raise InputError(f'--set is for settings of the model, such as temperature, and "{key}" is not one')
    return settings | options


def _write_stories_and_save(
    games: dict[str, "Game"],
    paths: dict[str, Path],
    to: Path,
    force: bool,
    agent: str | None,
    writer_options: dict[str, Any],
) -> dict[str, "Game"]:
    """Save the games at their paths and return them. If there is an `agent`, it writes their texts first."""
    from harborco.authoring.formats import game_files
    from harborco.files.writing import check_free, write_files

    def files(credit: str) -> dict[Path, str | bytes]:
        each = (game_files(game, paths[name], comment=f"Scores: {name}. {credit}") for name, game in games.items())
        return {path: content for own in each for path, content in own.items()}

    content = files("The text is plain, from a template.")
    if agent:
        from harborco.api.reframing import reframe_games

        check_free(content, force)  # This fails before any call is paid for.
        games = reframe_games(games, agent, journal=f"{to.resolve()}.calls", **writer_options)
        content = files(f"The text is model-written, by {agent}.")
    write_files(content, force)
    return games


@command.command()
def schema(
    of: Annotated[Literal["game", "study"], Argument(help="The kind of file.")] = "game",
    to: Annotated[Path | None, Option("--to", "--out", help="Save it, and do not print it.", metavar="FILE")] = None,
    force: o.Force = False,
) -> None:
    """Print the JSON Schema of games or studies, for editors."""
    from harborco.api.games import json_schema
    from harborco.files.writing import write_files

    text = json.dumps(json_schema(of), indent=2)
    if to:
        write_files({to: text}, force)
    print(f"Saved {to}. Start a {of} file with: # yaml-language-server: $schema={to}" if to else text)
