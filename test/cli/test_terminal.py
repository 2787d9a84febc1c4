from industrynav_ros.cli.terminal import print_table


def test_a_label_that_heads_a_column_stays_text(capsys):
    print_table(["Task", "[bold]qwen:smile:[/]\x1b[2J"], [["counting", 1]])
    assert "[bold]qwen:smile:[/] [2J" in capsys.readouterr().out
