extends: demo
methods: [ce_dice, cldice, my_loss]
datasets: [neurites]
